// The surface on which nodes are drawn, selected, moved and connected.

import {
  type Connection,
  type Edge,
  type EdgeChangeset,
  type FinalConnectionState,
  type NodeChangeset,
  Panel,
  ReactFlow,
  useReactFlowStoreApi,
  useViewportStore,
} from "@xyflow/react";
import { memo } from "preact/compat";
import { useLayoutEffect, useState } from "preact/hooks";
import { Button } from "../ui/buttons";
import type { GraphEdge } from "../workflows/graph";
import { GRID } from "./adding";
import { type Bench, FIT, surface } from "./bench";
import { connected, moved, nodeOf } from "./edits";
import { takesInput } from "./kinds";
import { NodeCard, type Shown } from "./NodeCard";
import { Wire } from "./Wire";

const NODE_TYPES = { card: NodeCard };
const EDGE_TYPES = { default: Wire };
const SNAP: [number, number] = [GRID, GRID];
const ZOOM_STEP = 1.3;
/** Below this, details cannot be read, and drawing them for many nodes is slow. */
const FAR_ZOOM = 0.35;
const MANY_NODES = 50;
const LEAST_ZOOM = 0.05;
/** Until it is fitted, or a large graph would first be drawn with all its details. */
const FIRST_VIEW = { x: 0, y: 0, zoom: LEAST_ZOOM };
const LABELS = {
  "node.a11yDescription.default":
    "Enter selects it, and again opens its form. Arrow keys move it. Delete removes it.",
};

export const Flow = memo(
  ({ bench, nodes, edges }: { bench: Bench; nodes: Shown[]; edges: Edge[] }) => {
    const { optionsStore } = useReactFlowStoreApi();
    const isFar = useViewportStore(({ transform: [, , zoom] }) => zoom < FAR_ZOOM);
    const [move, setMove] = useState<{ wasFar: boolean }>(); // a new look in mid-zoom would stutter
    const size = useViewportStore(({ width, height }) => `${width} ${height}`);

    // By itself xyflow takes a change a frame later, and would judge a quick click by the old state.
    useLayoutEffect(() => optionsStore.getState().setNodes(nodes), [nodes]);
    useLayoutEffect(() => {
      if (bench.showsAll) bench.showAll();
    }, [size]);

    function onChange(changes: NodeChangeset<Shown> | EdgeChangeset) {
      const places = new Map<string, { x: number; y: number }>();
      const selection = new Set(bench.selection.value);
      let selects = false;
      for (const change of changes) {
        if (change.type === "position" && change.position) places.set(change.id, change.position);
        if (change.type === "select") {
          selection[change.selected ? "add" : "delete"](change.id);
          selects = true;
        }
      }
      if (selects) bench.selection.set(selection);
      if (places.size)
        bench.edit((graph) => moved(graph, places), `move ${[...places.keys()].join()}`);
    }

    function onMove(byUser: unknown) {
      if (!byUser) return;
      bench.showsAll = false;
      if (!move) setMove({ wasFar: isFar });
    }

    function onConnect({ source, sourceHandle, target }: Omit<Connection, "targetHandle">) {
      const branch = sourceHandle as GraphEdge["branch"];
      bench.edit((graph) => connected(graph, { source, target, branch }));
    }

    /** A line that is dropped anywhere on a node connects too. */
    function onConnectEnd(
      _: unknown,
      { isValid, fromHandle: from, pointer }: FinalConnectionState,
    ) {
      const box = surface()?.getBoundingClientRect();
      if (isValid || from?.type !== "source" || !pointer || !box) return;
      const under = document.elementFromPoint(box.x + pointer.x, box.y + pointer.y);
      const target = nodeOf(
        bench.graph,
        under?.closest<HTMLElement>(".react-flow__node")?.dataset.id,
      );
      if (target && target.id !== from.nodeId && takesInput(target))
        onConnect({ source: from.nodeId, sourceHandle: from.id ?? null, target: target.id });
    }

    return (
      <ReactFlow
        aria-label="Graph"
        className={`${(move?.wasFar ?? isFar) && nodes.length >= MANY_NODES ? "far" : "near"} ${move ? "moving" : ""}`}
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        onNodesChange={onChange}
        onEdgesChange={onChange}
        onConnect={onConnect}
        onConnectEnd={onConnectEnd}
        onNodeDragStop={() => bench.draft?.endGesture()}
        onMove={onMove}
        onMoveEnd={() => setMove(undefined)}
        nodesDraggable={!!bench.draft}
        nodesConnectable={!!bench.draft}
        edgesFocusable={false}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        ariaLabelConfig={LABELS}
        fitView
        fitViewOptions={FIT}
        defaultViewport={FIRST_VIEW}
        minZoom={LEAST_ZOOM}
        snapToGrid
        snapGrid={SNAP}
      >
        <Panel position="bottom-left" className="zoom">
          <Button icon="add" label="Zoom in" does={() => bench.zoom(ZOOM_STEP)} />
          <Button icon="minus" label="Zoom out" does={() => bench.zoom(1 / ZOOM_STEP)} />
          <Button icon="fit" label="Show all" does={() => bench.showAll()} />
        </Panel>
      </ReactFlow>
    );
  },
);
