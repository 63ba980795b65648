// How a run, or one node of it, stands.

import { duration } from "@extension/words";
import type { NodeRunView } from "../api/generated";
import { Badge, type Tone } from "../ui/notices";

export type Status = NodeRunView["status"];

export const STATUS: Record<Status, { words: string; tone?: Tone }> = {
  running: { words: "Running", tone: "warning" },
  success: { words: "Succeeded", tone: "good" },
  error: { words: "Failed", tone: "bad" },
  skipped: { words: "Skipped" },
  canceled: { words: "Stopped" },
};

export function StatusBadge({ status }: { status: Status }) {
  return <Badge tone={STATUS[status].tone}>{STATUS[status].words}</Badge>;
}

export function timeTaken(milliseconds: number): string {
  return milliseconds < 2000 ? `${milliseconds} ms` : duration(milliseconds / 1000);
}
