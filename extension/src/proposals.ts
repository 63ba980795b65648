// Words for what a workflow proposes and attaches, the same in every place that shows them.

import type { AttachmentItem, PatchedFile, Proposal } from "./protocol.generated";
import { revealed } from "./revealed";
import { count } from "./words";

/** The buttons that say yes and no to an approval, whether or not it is a workflow's. */
export function answersTo(proposal: Proposal | null): [yes: string, no: string] {
  if (!proposal) return ["Approve", "Decline"];
  return [proposal.kind === "patch" ? "Apply…" : "Run", "Reject"];
}

export function origin({ workflow, kind, number, total }: Proposal): string {
  const which = total > 1 ? ` (${number} of ${total})` : "";
  return `${kind === "patch" ? "Patch" : "Command"} from ${revealed(workflow)}${which}`;
}

/** On one line, so that a name cannot pass for two. */
export function target({ path }: PatchedFile): string {
  return revealed(path).replaceAll("\n", "<U+000A>");
}

export function extent({ kind, added, removed }: PatchedFile): string {
  return `${kind} +${added} -${removed}`;
}

export function aboutAttachment({ media_type, size, host }: AttachmentItem): string {
  const facts = [media_type, size === null ? "" : count(size, "byte"), host && `from ${host}`];
  return revealed(facts.filter(Boolean).join(", "));
}
