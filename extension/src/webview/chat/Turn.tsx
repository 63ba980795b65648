import { Fragment, memo } from "preact/compat";
import type { Item, PromptItem, SteerItem } from "../../protocol.generated";
import { Answer } from "../answer/Answer";
import { IconButton } from "../controls/Icon";
import { tell } from "../host";
import { ResultCard } from "../result/ResultCard";
import { ActionCard } from "../workflow/ActionCard";
import { Attachment } from "../workflow/Attachment";
import { isByWorkflow, withActionsJoined } from "../workflow/parts";
import { Progress } from "../workflow/Progress";
import { Approval } from "./Approval";
import { Compaction } from "./Compaction";
import { Fact } from "./Fact";
import { sameProps, withStepsGrouped } from "./grouping";
import { PlanLine } from "./Plan";
import { Question } from "./Question";
import { Screenshots } from "./Screenshots";
import { SentFile } from "./SentFile";
import { RunningCommand, Steps } from "./Steps";
import { Subagent } from "./Subagent";

interface Props {
  items: Item[];
  /** Whether the task still runs, as far as this window can tell. */
  live: boolean;
  /** Whether it runs under another's control, or nobody's. */
  observing: boolean;
  isLast: boolean;
  /** Changes when what has been undone may have. */
  revision: number;
}

/** One task, from its prompt to its result. */
export const Turn = memo(function Turn({ items, live, observing, isLast, revision }: Props) {
  const started = items[0]?.type === "prompt" ? items[0].at : undefined;
  const byWorkflow = isByWorkflow(items);
  const parts = byWorkflow ? withActionsJoined(items) : withStepsGrouped(items, live);
  return (
    <div class="turn">
      {parts.map((part) => {
        if (Array.isArray(part)) {
          return (
            <Fragment key={part[0]?.id}>
              <Steps items={part} live={live} />
              <Screenshots steps={part} />
            </Fragment>
          );
        }
        const { id } = part;
        switch (part.type) {
          case "prompt":
            return <Prompt key={id} item={part} live={live} />;
          case "answer":
            return <Answer key={id} item={part} />;
          case "tool":
            return <RunningCommand key={id} item={part} />;
          case "approval":
            return <Approval key={id} item={part} {...{ live, observing }} />;
          case "notice":
            return (
              <p key={id} class={`notice verbatim ${part.level}`}>
                {part.text}
              </p>
            );
          case "result":
            return (
              <ResultCard key={id} item={part} {...{ started, isLast, revision, byWorkflow }} />
            );
          case "steer":
            return <Steer key={id} item={part} />;
          case "question":
            return <Question key={id} item={part} {...{ live, observing }} />;
          case "fact":
            return <Fact key={id} item={part} />;
          case "file":
            return <SentFile key={id} item={part} />;
          case "plan":
            return <PlanLine key={id} plan={part.plan} />;
          case "subagent":
            return <Subagent key={id} item={part} live={live} />;
          case "compaction":
            return <Compaction key={id} item={part} />;
          case "workflow":
            return <Progress key={id} item={part} live={live} />;
          case "action":
            return <ActionCard key={id} {...part} {...{ live, observing }} />;
          case "attachment":
            return <Attachment key={id} item={part} />;
        }
      })}
    </div>
  );
}, sameProps);

function Prompt({ item, live }: { item: PromptItem; live: boolean }) {
  if (item.resumed) return <h2 class="notice">Resumed</h2>;
  return (
    <div class="prompt">
      <h2 class="unseen">You: {item.text.slice(0, 80)}</h2>
      <Bubble item={item} />
      <span class="on-hover">
        {!live && (
          <IconButton
            icon="rewind"
            label="Rewind to Here"
            onClick={() => tell({ type: "reverse", kind: "rewind", task: item.task })}
          />
        )}
      </span>
    </div>
  );
}

function Steer({ item }: { item: SteerItem }) {
  return (
    <div class="prompt steer">
      <Bubble item={item} />
      <h3 class="quiet">Steered</h3>
    </div>
  );
}

function Bubble({ item }: { item: PromptItem | SteerItem }) {
  return (
    <div class="bubble">
      <p class="verbatim">{item.text}</p>
      {item.attached.length > 0 && (
        <div class="chips">
          {item.attached.map((name) => (
            <span class="chip" title={name}>
              <span class="clipped">{name}</span>
            </span>
          ))}
        </div>
      )}
    </div>
  );
}
