// A patch or a command from a workflow: first the question, then what came of it.

import { extent, origin, target } from "../../proposals";
import type { ApprovalItem, Proposal, ToolItem } from "../../protocol.generated";
import { revealed } from "../../revealed";
import { CALL_WORDS } from "../../words";
import { Activity } from "../chat/Activity";
import { Answers, Approval, Program } from "../chat/Approval";
import { RunningCommand } from "../chat/Steps";
import { Command, Diff, Output } from "../controls/Code";
import { tell } from "../host";
import type { Action } from "./parts";

interface Props extends Action {
  live: boolean;
  observing: boolean;
}

export function ActionCard({ call, approval, live, observing }: Props) {
  if (live && approval?.state === "open") {
    const { proposal } = approval;
    if (!proposal) return <Approval item={approval} {...{ live, observing }} />;
    return <Question item={approval} {...{ proposal, observing }} />;
  }
  if (live && call?.status === "running") {
    const runs = call.kind === "run" && approval?.state === "approved";
    return runs ? <RunningCommand item={call} /> : null;
  }
  const title = revealed(call?.title ?? approval?.title ?? "");
  // Refused before it was asked, it shows nothing but the cause and the fix, so those come whole.
  const cause = !approval && call && (call.text || call.summary);
  const note = cause ? CALL_WORDS[call.status] : outcome(call, approval);
  return (
    <section class="outcome-line" aria-label={`Outcome: ${title}`}>
      <Activity title={title} note={note} failed={call?.status === "failed"}>
        {approval && (
          <>
            <Subject item={approval} />
            {call?.text && <Output label="Output" text={call.text} />}
          </>
        )}
      </Activity>
      {cause && <p class="notice verbatim warning">{cause}</p>}
    </section>
  );
}

/** Never takes the focus: a key meant for the message box must not answer it. */
function Question(props: { item: ApprovalItem; proposal: Proposal; observing: boolean }) {
  const { item, proposal, observing } = props;
  return (
    <section class="card approval" aria-label={`Approval: ${item.title}`}>
      <div>
        <p class="quiet">{origin(proposal)}</p>
        <h3>{revealed(item.title)}</h3>
      </div>
      <Subject item={item} isOpen />
      <Answers item={item} observing={observing} />
    </section>
  );
}

function Subject({ item, isOpen }: { item: ApprovalItem; isOpen?: boolean }) {
  const { id, proposal, reason, command, program } = item;
  return (
    <>
      {proposal?.description && <p class="verbatim">{revealed(proposal.description)}</p>}
      {isOpen && reason && <p class="verbatim quiet">{reason}</p>}
      {command && <Command text={command} />}
      {isOpen && program && <Program path={program} />}
      {proposal?.files.map((patched, file) => (
        <div class="patched" role="group" aria-label={target(patched)}>
          <div class="line">
            <span class="grow">
              <code>{target(patched)}</code> <span class="quiet whole">{extent(patched)}</span>
            </span>
            {isOpen && (
              <button
                class="flat link whole"
                onClick={() => tell({ type: "showPatched", id, file })}
              >
                Open Diff
              </button>
            )}
          </div>
          {patched.diff && <Diff text={patched.diff} />}
        </div>
      ))}
    </>
  );
}

function outcome(call: ToolItem | undefined, approval: ApprovalItem | undefined): string {
  if (approval?.state === "declined") return "rejected";
  if (approval && approval.state !== "approved") return "not answered";
  if (!call || call.status === "running") return CALL_WORDS.unknown;
  const done = call.kind === "run" ? "ran" : "applied";
  const words = [call.status === "done" ? done : CALL_WORDS[call.status], call.summary];
  return [...new Set(words)].filter(Boolean).join(" · ");
}
