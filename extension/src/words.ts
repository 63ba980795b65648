import { dollars } from "./dollars";
import type { ChatSummary, FactItem, TaskPlan, ToolItem } from "./protocol.generated";

export const STATUS_WORDS: Record<ChatSummary["status"], string> = {
  running: "Working",
  waiting: "Waiting for you",
  done: "Done",
  failed: "Failed",
  paused: "Paused",
  cancelled: "Stopped",
};

export const CALL_WORDS: Record<ToolItem["status"], string> = {
  running: "running",
  done: "",
  failed: "failed",
  declined: "declined",
  denied: "not allowed",
  unknown: "interrupted, may have had effects",
  not_run: "not run",
};

export const FACT_WORDS: Record<FactItem["decision"], string> = {
  proposed: "Remember this for later chats?",
  accepted: "Remembered",
  rejected: "Not remembered",
  erased: "This fact was erased",
};

/** Such a call has an item of its own, which tells of it unless it failed. */
export function isToldElsewhere({ kind, status }: ToolItem): boolean {
  return kind === "chat" && status !== "failed" && status !== "denied";
}

/** What is told beside a call's title. Its summary may only repeat its status. */
export function callNote(status: ToolItem["status"], summary: string): string {
  return [...new Set([CALL_WORDS[status], summary])].filter(Boolean).join(" · ");
}

/** A call cannot outlive its task, so one that was never closed has an unknown outcome. */
export function callStatus({ status }: ToolItem, isTaskLive: boolean): ToolItem["status"] {
  return status === "running" && !isTaskLive ? "unknown" : status;
}

export function cost(amount: number | null): string {
  return amount === null ? "cost unknown" : dollars(amount);
}

export function progress({ steps }: TaskPlan): string {
  return `${steps.filter(({ status }) => status === "done").length} of ${steps.length} done`;
}

export function count(number: number, one: string, several = `${one}s`): string {
  return `${number.toLocaleString()} ${number === 1 ? one : several}`;
}

export function duration(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  if (whole < 60) return `${whole}s`;
  const minutes = Math.floor(whole / 60);
  return minutes < 60
    ? `${minutes}m ${whole % 60}s`
    : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function age(seconds: number): string {
  const minutes = Math.floor(seconds / 60);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  const hours = Math.floor(minutes / 60);
  return hours < 24 ? `${hours}h ago` : `${Math.floor(hours / 24)}d ago`;
}
