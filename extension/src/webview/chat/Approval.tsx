import { useEffect, useState } from "preact/hooks";
import { answersTo } from "../../proposals";
import type { ApprovalItem } from "../../protocol.generated";
import { revealed } from "../../revealed";
import { Activity } from "./Activity";
import { Command, Diff } from "../controls/Code";
import { tell, useMessages } from "../host";

interface Props {
  item: ApprovalItem;
  live: boolean;
  observing: boolean;
}

/** Never takes the focus: a key meant for the message box must not answer it. */
export function Approval({ item, live, observing }: Props) {
  const subject = (
    <>
      {item.reason && <p class="verbatim quiet">{item.reason}</p>}
      {item.command && <Command text={item.command} />}
      {item.program && <Program path={item.program} />}
      {item.diff && <Diff text={item.diff} />}
    </>
  );
  if (item.state !== "open" || !live) {
    return <Activity title={`Not answered: ${item.title}`}>{subject}</Activity>;
  }

  return (
    <section class="card approval" aria-label={`Approval: ${item.title}`}>
      <div class="line">
        <h3 class="grow">{revealed(item.title)}</h3>
        {item.diff && (
          <button class="flat link" onClick={() => tell({ type: "showApproval", id: item.id })}>
            Open Diff
          </button>
        )}
      </div>
      {subject}
      <Answers item={item} observing={observing} />
    </section>
  );
}

export function Program({ path }: { path: string }) {
  return (
    <p class="verbatim quiet">
      Starts <code>{revealed(path)}</code>
    </p>
  );
}

export function Answers({ item, observing }: Omit<Props, "live">) {
  const { id, digest, proposal, rule } = item;
  const [yes, no] = answersTo(proposal);
  const [answered, setAnswered] = useState(false);
  useEffect(() => setAnswered(false), [observing]); // an answer may have come too late
  useMessages((message) => {
    // Sending failed, or a patch's dialog was cancelled.
    if (message.type === "unanswered" && message.id === id) setAnswered(false);
  });

  function answer(event: MouseEvent, approve: boolean, always = false) {
    // The second half of a double click could land on the next approval.
    if (answered || event.detail > 1) return;
    setAnswered(true);
    tell({ type: "answer", id, digest, approve, always });
  }

  if (observing) return <p class="quiet">Take control to answer.</p>;
  return (
    <div class="actions">
      <button class="primary" aria-disabled={answered} onClick={(event) => answer(event, true)}>
        {yes}
      </button>
      <button aria-disabled={answered} onClick={(event) => answer(event, false)}>
        {no}
      </button>
      {rule && !proposal && (
        <button aria-disabled={answered} onClick={(event) => answer(event, true, true)}>
          Always allow <code>{revealed(rule)}</code>
        </button>
      )}
    </div>
  );
}
