// The panel while no single node is selected: the workflow itself.

import { count } from "@extension/words";
import { Button } from "../ui/buttons";
import type { WorkflowDocument } from "../workflows/graph";
import type { Bench } from "./bench";
import { Line, Lines, Whole } from "./controls";
import { edgeId } from "./edits";

const KEYS = {
  "Tab, Enter": "Reach and select a node",
  "Enter, Escape": "To its form, and back",
  "Arrow keys": "Move it",
  Delete: "Remove what is selected",
  "Shift + drag": "Select several",
  "Ctrl + D": "Duplicate",
  "Ctrl + Z, Y": "Undo, redo",
  "Ctrl + S": "Save",
};

export function Overview({ bench, document }: { bench: Bench; document: WorkflowDocument }) {
  const { draft } = bench;
  const { nodes, edges, timeout_seconds } = document.graph;
  const selection = bench.selection.use();
  const selected = [
    [nodes.filter(({ id }) => selection.has(id)).length, "node"] as const,
    [edges.filter((edge) => selection.has(edgeId(edge))).length, "connection"] as const,
  ].filter(([number]) => number);
  const setter = (name: string) =>
    draft && ((value: string) => draft.change({ ...document, [name]: value }, name));
  function setTimeLimit(timeout_seconds: number) {
    bench.edit((graph) => ({ ...graph, timeout_seconds }), "timeout");
  }

  if (draft && selected.length)
    return (
      <div class="stack">
        <h2>{selected.map(([number, what]) => count(number, what)).join(" and ")}</h2>
        <div>
          <Button look="danger" icon="trash" does={() => bench.removeSelected()}>
            Delete
          </Button>
        </div>
      </div>
    );
  return (
    <div class="stack">
      <div>
        <h2>Workflow</h2>
        <p class="hint">{count(nodes.length, "node")}. Select one for its settings.</p>
      </div>
      <Line label="Name" value={document.name} set={setter("name")} />
      <Lines label="Description" value={document.description ?? ""} set={setter("description")} />
      <Whole
        label="Time limit"
        hint="In seconds, for a whole run."
        value={timeout_seconds ?? 0}
        set={draft && setTimeLimit}
      />
      {draft && (
        <details class="hint">
          <summary>Keys</summary>
          <dl class="legend">
            {Object.entries(KEYS).map(([keys, effect]) => (
              <>
                <dt>{keys}</dt>
                <dd>{effect}</dd>
              </>
            ))}
          </dl>
          <p>On a Mac, ⌘ stands for Ctrl.</p>
        </details>
      )}
    </div>
  );
}
