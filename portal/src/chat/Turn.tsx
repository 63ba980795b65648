import type { FileItem, Item, ResultItem } from "@extension/protocol.generated";
import { aboutFile } from "@extension/sentFiles";
import { codeOf, Listing } from "@extension/webview/answer/Listing";
import { type CodeProps, Markdown, type Parts } from "@extension/webview/answer/Markdown";
import { Activity } from "@extension/webview/chat/Activity";
import { sameProps, type Step, withStepsGrouped } from "@extension/webview/chat/grouping";
import { Diff, Output } from "@extension/webview/controls/Code";
import { cost, count, STATUS_WORDS } from "@extension/words";
import { memo } from "preact/compat";
import { callNote, callStatus } from "../../../extension/src/words";
import { CopyButton } from "../ui/buttons";
import { Icon } from "../ui/Icon";
import { Callout } from "../ui/notices";

const PARTS: Parts = { CodeBlock };

/** One message and all that the agent did about it. */
export const Turn = memo(function Turn({ items, live }: { items: Item[]; live: boolean }) {
  return (
    <div class="turn">
      {withStepsGrouped(items, false).map((part) =>
        Array.isArray(part) ? (
          <div key={part[0]?.id} class="calls">
            {part.map((step) => (
              <OneStep key={step.id} item={step} live={live} />
            ))}
          </div>
        ) : (
          <Part key={part.id} item={part} live={live} />
        ),
      )}
    </div>
  );
}, sameProps);

function Part({ item, live }: { item: Item; live: boolean }) {
  switch (item.type) {
    case "prompt":
    case "steer":
      return (
        <div class="bubble">
          <h3 class="unseen">You: {item.text.slice(0, 80)}</h3>
          <p class="verbatim">{item.text}</p>
          {item.attached.length > 0 && <p class="hint">Attached: {item.attached.join(", ")}</p>}
        </div>
      );
    case "answer":
      return <Markdown item={item} parts={PARTS} />;
    case "file":
      return <SentFile item={item} />;
    case "notice":
      return <Callout tone={item.level === "warning" ? "warning" : undefined}>{item.text}</Callout>;
    case "result":
      return <Result item={item} />;
    case "tool":
    case "thinking":
    case "compaction":
      return (
        <div class="calls">
          <OneStep item={item} live={live} />
        </div>
      );
    // A hosted agent has none of these.
    case "approval":
    case "question":
    case "plan":
    case "subagent":
    case "fact":
    case "workflow":
    case "attachment":
      return null;
  }
}

function OneStep({ item, live }: { item: Step; live: boolean }) {
  if (item.type !== "tool") {
    const thinking = item.type === "thinking" && item.streaming && live ? "Thinking…" : "Thought";
    return (
      <Activity title={item.type === "compaction" ? item.title : thinking}>
        {item.text && <p class="verbatim quiet">{item.text}</p>}
      </Activity>
    );
  }
  const status = callStatus(item, live);
  const note = callNote(status, item.summary);
  return (
    <Activity title={item.title} note={note} failed={status === "failed" || status === "denied"}>
      {(item.diff || item.text) && (
        <>
          {item.diff && <Diff text={item.diff} />}
          {item.text && <Output label="Output" text={item.text} />}
        </>
      )}
    </Activity>
  );
}

function SentFile({ item }: { item: FileItem }) {
  // Only the path: the cookie belongs to the name under which this page was opened.
  return (
    <div class="sent-file row">
      <span class="tile">
        <Icon name="file" />
      </span>
      <div class="grow">
        <a href={new URL(item.url).pathname} download>
          {item.name}
        </a>
        <p class={item.scan === "clean" ? "hint" : "hint caution"}>{aboutFile(item)}</p>
      </div>
    </div>
  );
}

function Result({ item: { status, reason, usage, cost_usd } }: { item: ResultItem }) {
  if (status === "done") {
    const tokens = count(usage.input_tokens + usage.output_tokens, "token");
    return (
      <p class="hint">
        {tokens} · {cost(cost_usd)}
      </p>
    );
  }
  // Not an alert: it would be read out whenever the chat is opened.
  return (
    <p class={`callout ${status === "failed" ? "bad" : ""}`}>
      <span>
        <strong>{STATUS_WORDS[status]}.</strong> {reason}
      </span>
    </p>
  );
}

function CodeBlock({ token, growing }: CodeProps) {
  const { code, language } = codeOf(token);
  return (
    <div class="code-block">
      <div class="bar quiet">
        <span class="grow clipped">{language}</span>
        <CopyButton text={code} label="Copy code" />
      </div>
      <Listing token={token} growing={growing} />
    </div>
  );
}
