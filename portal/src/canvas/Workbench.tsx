// The graph, with the selected node's form beside it and a run beneath it.

import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { Icon } from "../ui/Icon";
import { type Bench, surface } from "./bench";
import { Flow } from "./Flow";
import { NodeForm } from "./NodeForm";
import { useLists } from "./useLists";
import type { Problems } from "./useProblems";
import type { Run } from "./useRun";
import { useShown } from "./useShown";

interface Props {
  org: string;
  bench: Bench;
  problems?: Problems;
  run?: Run;
  toolbar: ComponentChildren;
  /** Beside the graph while no single node is selected. */
  overview: ComponentChildren;
  drawer?: ComponentChildren;
}

export function Workbench({ org, bench, problems = [], run, toolbar, overview, drawer }: Props) {
  const shown = useShown(bench.graph, bench.selection.use(), problems, run);
  const lists = useLists(org);
  const panel = useRef<HTMLElement>(null);
  const [isWide, setWide] = useState(false);
  const { node } = bench;

  function onGraphKey(event: KeyboardEvent) {
    const focused = (event.target as HTMLElement).dataset.id;
    if (event.key === "Enter" && node && focused === node.id) panel.current?.focus();
    else if (event.key === "Delete" || event.key === "Backspace") bench.removeSelected();
    else if (event.key === "Escape") bench.select();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  function onPanelKey({ key }: KeyboardEvent) {
    if (key !== "Escape") return;
    (surface()?.querySelector<HTMLElement>(".react-flow__node.selected") ?? surface())?.focus();
  }

  return (
    <div class={isWide ? "workbench wide" : "workbench"}>
      <div class="toolbar">{toolbar}</div>
      <div class="surface" tabIndex={-1} onKeyDownCapture={onGraphKey}>
        <Flow bench={bench} {...shown} />
      </div>
      <button
        class="widen"
        aria-label="Wider settings"
        title="Wider settings"
        aria-pressed={isWide}
        onClick={() => setWide(!isWide)}
      >
        <Icon name="chevron" />
      </button>
      <section
        class="panel"
        aria-label="Settings"
        ref={panel}
        tabIndex={0}
        onKeyDown={onPanelKey}
        onFocusOut={() => bench.draft?.endGesture()}
      >
        {node ? <NodeForm bench={bench} node={node} lists={lists} problems={problems} /> : overview}
      </section>
      {drawer}
    </div>
  );
}
