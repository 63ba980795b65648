// What a task does between its words: one folded line, which unfolds by kind and then by step.

import { createContext } from "preact";
import { memo } from "preact/compat";
import { useContext } from "preact/hooks";
import type { ToolItem } from "../../protocol.generated";
import { Diff, Output } from "../controls/Code";
import { tell } from "../host";
import { CALL_WORDS, callNote, callStatus, count } from "../../words";
import { Activity } from "./Activity";
import { Compaction } from "./Compaction";
import { sameProps, type Step } from "./grouping";

const KINDS = {
  read: ["read", "reads"],
  search: ["search", "searches"],
  edit: ["edit", "edits"],
  run: ["command", "commands"],
  check: ["check", "checks"],
  thinking: ["thought", "thoughts"],
  compaction: ["compaction", "compactions"],
  other: ["other step", "other steps"],
} as const;

/** The chat that the steps belong to: the one on show, or a subagent's. */
export const OwningChat = createContext("");

interface Props {
  items: Step[];
  live: boolean;
}

export const Steps = memo(function Steps({ items, live }: Props) {
  const [first] = items;
  if (first && items.length === 1) return <OneStep item={first} live={live} />;
  const kinds = [...Map.groupBy(items, kindOf)];
  const title = kinds.map(([kind, { length }]) => count(length, KINDS[kind][0], KINDS[kind][1]));
  const troubles = Map.groupBy(items, (item) =>
    item.type === "tool" ? callStatus(item, live) : "done",
  );
  troubles.delete("done");
  const note = [...troubles].map(([status, { length }]) => `${length} ${CALL_WORDS[status]}`);
  return (
    <Activity title={title.join(", ")} note={note.join(" · ")} failed={troubles.has("failed")}>
      {kinds.length > 1
        ? kinds.map(([kind, steps]) => <Steps key={kind} items={steps} live={live} />)
        : items.map((item) => <OneStep key={item.id} item={item} live={live} />)}
    </Activity>
  );
}, sameProps);

export function RunningCommand({ item }: { item: ToolItem }) {
  return (
    <section class="running-command" aria-label="Running command">
      <div class="line">
        <span class="grow quiet clipped" title={item.title}>
          {item.title}
        </span>
        <button class="flat link" onClick={() => tell({ type: "watch" })}>
          Watch in Terminal
        </button>
      </div>
      {item.text && (
        <div class="code tail" role="group" aria-label="Output" tabIndex={0}>
          <pre>{item.text}</pre>
        </div>
      )}
    </section>
  );
}

function OneStep({ item, live }: { item: Step; live: boolean }) {
  if (item.type === "compaction") return <Compaction item={item} />;
  if (item.type === "thinking") {
    return (
      <Activity title={item.streaming && live ? "Thinking…" : "Thought"}>
        <p class="verbatim quiet">{item.text}</p>
      </Activity>
    );
  }
  const status = callStatus(item, live);
  const summary = status === "declined" ? "" : item.summary;
  const note = callNote(status, summary);
  if (status === "unknown") return <Interrupted item={item} note={note} />;
  return (
    <Activity title={item.title} note={note} failed={status === "failed"}>
      {(item.diff || item.text) && (
        <>
          {item.diff && <Diff text={item.diff} />}
          {item.text && <Output label="Output" text={item.text} />}
        </>
      )}
    </Activity>
  );
}

/** It is never run again, so the user needs a way to look into it. */
function Interrupted({ item: { id, title, text, diff }, note }: { item: ToolItem; note: string }) {
  const chat = useContext(OwningChat);
  return (
    <Activity title={title} note={`${note} · e${id}`}>
      {diff && <Diff text={diff} />}
      {text && <Output label="Output" text={text} />}
      <button class="flat link" onClick={() => tell({ type: "openEvidence", chat, id })}>
        Open Evidence e{id}
      </button>
    </Activity>
  );
}

function kindOf(step: Step): keyof typeof KINDS {
  if (step.type !== "tool") return step.type;
  if (step.is_check) return "check";
  return step.kind === "chat" ? "other" : step.kind;
}
