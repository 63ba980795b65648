// The graph in xyflow's terms. It draws again whatever is a new object, so unchanged ones are kept.

import type { Edge } from "@xyflow/react";
import { useRef } from "preact/hooks";
import { type Graph, NODE_SIZE, positionOf } from "../workflows/graph";
import { edgeId } from "./edits";
import { describe, type Shown } from "./NodeCard";
import type { Run } from "./useRun";
import type { Problems } from "./useProblems";

export function useShown(
  graph: Graph,
  selection: ReadonlySet<string>,
  problems: Problems,
  run?: Run,
) {
  const nodes = useKept(
    graph.nodes.map((node) => {
      const problem = problems.find((one) => one.node === node.id)?.message;
      const data = { node, problem, status: run?.nodes.get(node.id)?.status };
      const selected = selection.has(node.id);
      const make = (): Shown => ({
        id: node.id,
        type: "card",
        data,
        selected,
        position: positionOf(node),
        ariaLabel: describe(data),
        zIndex: problem ? 1 : 0, // its message hangs over what is below
        measured: NODE_SIZE,
        ...NODE_SIZE,
      });
      return { id: node.id, from: [node, problem, data.status, selected], make };
    }),
  );
  const edges = useKept(
    graph.edges.map((edge) => {
      const { source, target, branch } = edge;
      const [id, before] = [edgeId(edge), run?.nodes.get(source)];
      const isTaken = before?.status === "success" && (before.branch ?? null) === (branch ?? null);
      const selected = selection.has(id);
      const make = (): Edge => ({
        id,
        source,
        target,
        sourceHandle: branch,
        selected,
        className: isTaken ? "taken" : undefined,
      });
      return { id, from: [isTaken, selected], make };
    }),
  );
  return { nodes, edges };
}

function useKept<Made>(wanted: { id: string; from: unknown[]; make: () => Made }[]): Made[] {
  const last = useRef({
    byId: new Map<string, { from: unknown[]; made: Made }>(),
    all: [] as Made[],
  });
  const byId: typeof last.current.byId = new Map();
  for (const { id, from, make } of wanted) {
    const old = last.current.byId.get(id);
    if (!byId.has(id)) byId.set(id, old && same(old.from, from) ? old : { from, made: make() });
  }
  const all = Array.from(byId.values(), ({ made }) => made);
  last.current = { byId, all: same(all, last.current.all) ? last.current.all : all };
  return last.current.all;
}

function same(one: unknown[], other: unknown[]): boolean {
  return one.length === other.length && one.every((value, index) => value === other[index]);
}
