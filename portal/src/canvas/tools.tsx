// Parts of the toolbar.

import { count } from "@extension/words";
import { useId, useRef } from "preact/hooks";
import { Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { type Entries, Select } from "../ui/forms";
import { Icon, type IconName } from "../ui/Icon";
import { nameOf } from "../workflows/graph";
import type { Bench } from "./bench";
import { labelOf } from "./Connections";
import { nodeOf } from "./edits";
import { KINDS, type NodeType } from "./kinds";
import type { Problems } from "./useProblems";

function focusForm() {
  document.querySelector<HTMLElement>(".workbench .panel")?.focus({ preventScroll: true });
}

export function AddNode({ bench }: { bench: Bench }) {
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);

  function place({ currentTarget }: { currentTarget: HTMLElement }) {
    const { left, bottom } = currentTarget.getBoundingClientRect();
    menu.current?.style.setProperty("--top", `${bottom + 6}px`);
    menu.current?.style.setProperty("--left", `${left}px`);
  }

  function add(type: NodeType) {
    menu.current?.hidePopover();
    bench.add(type);
    focusForm();
  }

  return (
    <>
      <button popoverTarget={id} onClick={place}>
        <Icon name="add" />
        Add node
      </button>
      <div
        id={id}
        ref={menu}
        class="palette"
        popover="auto"
        role="group"
        aria-label="Kinds of node"
      >
        {Object.entries(KINDS).map(([type, { icon, title, about }]) => (
          <button class="flat" onClick={() => add(type as NodeType)}>
            <span class="tile">
              <Icon name={icon} />
            </span>
            <span>
              <strong>{title}</strong>
              <span class="hint">{about}</span>
            </span>
          </button>
        ))}
        <p class="hint">It goes after the selected node, or into the selected connection.</p>
      </div>
    </>
  );
}

export function FindNode({ bench }: { bench: Bench }) {
  async function find() {
    const choices = bench.graph.nodes.map((node) => [node.id, labelOf(node)] as const);
    const does = (entries: Entries) => Promise.resolve(entries.text("node"));
    const field = <Select label="Node" name="node" choices={choices} />;
    const found = await ask("Go to a node", { verb: "Go", does }, field);
    if (!found) return;
    bench.reveal(found.result);
    focusForm();
  }
  return <Button icon="search" label="Go to a node" does={find} />;
}

export function Step(props: { icon: IconName; label: string; can: boolean; does: () => void }) {
  const { icon, label, can, does } = props;
  return (
    <button
      class="flat square"
      aria-label={label}
      title={label}
      aria-disabled={!can}
      onClick={does}
    >
      <Icon name={icon} />
    </button>
  );
}

export function ProblemList({ bench, problems }: { bench: Bench; problems: Problems }) {
  if (!problems.length) return null;
  return (
    <div class="problems" role="alert">
      <strong>
        {count(problems.length, "problem")} to put right before it can be saved or run
      </strong>
      <ul tabIndex={0}>
        {problems.map(({ node: id, message }) => {
          const node = nodeOf(bench.graph, id ?? undefined);
          return (
            <li>
              {node && <button onClick={() => bench.reveal(node.id)}>{nameOf(node)}</button>}{" "}
              {message}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
