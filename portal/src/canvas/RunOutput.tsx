// What the selected node gave, or else the whole run.

import { count } from "@extension/words";
import { useMemo } from "preact/hooks";
import { Button, CopyButton } from "../ui/buttons";
import { Callout } from "../ui/notices";
import { nameOf } from "../workflows/graph";
import { StatusBadge, timeTaken } from "../workflows/status";
import type { Bench } from "./bench";
import type { Run } from "./useRun";

const MOST_CHARACTERS = 20_000;

export function RunOutput({ bench, run }: { bench: Bench; run: Run }) {
  bench.selection.use();
  const { node } = bench;
  const outcome = node ? run.nodes.get(node.id) : run;
  const failed = [...run.nodes].find(([, { status }]) => status === "error")?.[0];
  return (
    <div class="outcome">
      <div class="row">
        <h2 class="clipped">{node ? nameOf(node) : "Result"}</h2>
        <span role="status">{outcome && <StatusBadge status={outcome.status} />}</span>
        <span class="hint grow clipped">
          {outcome?.durationMs !== undefined &&
            outcome.status !== "skipped" &&
            timeTaken(outcome.durationMs)}
          {outcome?.branch && ` · took the ${outcome.branch} branch`}
        </span>
        {node ? (
          <Button look="flat" does={() => bench.select()}>
            Show the result
          </Button>
        ) : (
          failed && (
            <Button look="flat" does={() => bench.reveal(failed)}>
              Show the node
            </Button>
          )
        )}
      </div>
      {run.trouble && <Callout tone="warning">{run.trouble}</Callout>}
      {outcome?.error && <Callout tone="bad">{outcome.error}</Callout>}
      {outcome?.output !== undefined ? (
        <Value name="Output" of={outcome.output} isGrowing={outcome.status === "running"} />
      ) : (
        !outcome?.error && <p class="hint">{absence(run, !!node, !!outcome)}</p>
      )}
    </div>
  );
}

function absence(run: Run, isOfNode: boolean, wasReached: boolean): string {
  if (!isOfNode && run.status === "running") return "Select a node to see its output as it comes.";
  if (wasReached) return "No output.";
  return run.status === "running" ? "It has not begun yet." : "The run did not reach it.";
}

export function Value({ name, of, isGrowing }: { name: string; of: unknown; isGrowing?: boolean }) {
  const text = useMemo(() => (typeof of === "string" ? of : JSON.stringify(of, null, 2)), [of]);
  const more = text.length - MOST_CHARACTERS;
  return (
    <div class="value">
      <pre class={isGrowing ? "growing" : undefined} role="group" aria-label={name} tabIndex={0}>
        <span>
          {isGrowing ? text.slice(-MOST_CHARACTERS) : text.slice(0, MOST_CHARACTERS)}
          {!isGrowing && more > 0 && (
            <em>{`\n… and ${count(more, "more character")}. Copy it to get all.`}</em>
          )}
        </span>
      </pre>
      <CopyButton text={text} label={`Copy the ${name.toLowerCase()}`} />
    </div>
  );
}
