// Arranges a workflow's task for reading. Each action keeps a line of its own, with its outcome.

import { isWorkflow } from "../../modelIds";
import type { ApprovalItem, Item, ThinkingItem, ToolItem } from "../../protocol.generated";

/** A call has no approval if it failed before one. An approval lost its call if the engine died. */
export interface Action {
  type: "action";
  id: number;
  call?: ToolItem;
  approval?: ApprovalItem;
}

type Part = Exclude<Item, ThinkingItem | ToolItem | ApprovalItem> | Action;

/** The prompt may be on an earlier page. */
export function isByWorkflow(items: Item[]): boolean {
  return items.some((item) =>
    item.type === "prompt" ? isWorkflow(item.model) : item.type === "approval" && item.proposal,
  );
}

export function withActionsJoined(items: Item[]): Part[] {
  const parts: Part[] = [];
  for (const item of items) {
    const last = parts.at(-1);
    if (item.type === "tool") parts.push({ type: "action", id: item.id, call: item });
    else if (item.type === "thinking") continue;
    else if (item.type !== "approval") parts.push(item);
    else if (last?.type === "action" && !last.approval) last.approval = item;
    else parts.push({ type: "action", id: item.id, approval: item });
  }
  return parts;
}
