// The one way to answer an approval, so that no button can skip a workflow's dialog or terminal.

import { extent, target } from "../../proposals";
import type { ApprovalItem, Proposal } from "../../protocol.generated";
import { revealed } from "../../revealed";
import { count } from "../../words";
import type { Engine } from "../engine";
import { confirm } from "../notices";
import { runInTerminal } from "./running";

const FILES_LISTED = 15;

export interface Answer {
  digest: string;
  approve: boolean;
  always?: boolean;
}

/** False if the user backed out, which leaves the approval open. */
export async function answerApproval(
  engine: Engine,
  chat: string,
  { id, state, proposal, command }: ApprovalItem,
  answer: Answer,
): Promise<boolean> {
  const send = () => engine.mutate("approval/answer", { chat, id, ...answer });
  if (!proposal || !answer.approve || state !== "open") await send();
  else if (proposal.kind === "command") await runInTerminal(engine, chat, command, send);
  else if (await isConfirmed(proposal)) await send();
  else return false;
  return true;
}

function isConfirmed({ workflow, files }: Proposal): Promise<boolean> {
  const lines = files.slice(0, FILES_LISTED).map((file) => `${target(file)} (${extent(file)})`);
  if (files.length > FILES_LISTED) lines.push(`and ${files.length - FILES_LISTED} more`);
  const detail = `It comes from ${revealed(workflow)}.\n\n${lines.join("\n")}`;
  return confirm(`Apply the patch to ${count(files.length, "file")}?`, detail, "Apply");
}
