// A workflow as the server has it.

import type { Answer } from "../api/client";
import type { Routes } from "../api/generated";

export type Workflow = Answer<"GET /api/orgs/{org}/workflows/{workflow}">;
export type WorkflowDocument = Routes["POST /api/orgs/{org}/workflows"]["body"];
export type Graph = WorkflowDocument["graph"];
export type GraphNode = Graph["nodes"][number];
export type GraphEdge = Graph["edges"][number];

export const NODE_SIZE = { width: 200, height: 60 };
export const COLUMN = 260;
export const ROW = 100;

export function nameOf({ id, name }: GraphNode): string {
  return name || id;
}

export function positionOf({ position }: GraphNode): { x: number; y: number } {
  return position ?? { x: 0, y: 0 };
}

/** Each node stands one column past the furthest of those that lead to it. */
export function arranged(graph: Graph): Graph {
  const inputs = Map.groupBy(graph.edges, ({ target }) => target);
  const columns = new Map<string, number>();
  function columnOf(id: string): number {
    const known = columns.get(id);
    if (known !== undefined) return known;
    columns.set(id, -1); // a draft can have a cycle
    const before = (inputs.get(id) ?? []).map(({ source }) => columnOf(source));
    const column = Math.max(-1, ...before) + 1;
    columns.set(id, column);
    return column;
  }
  const heights = new Map<string, number>();
  /** Level with its inputs, so that few edges cross. */
  function wishOf({ id }: GraphNode): number {
    const wishes = (inputs.get(id) ?? []).map(
      ({ source, branch }) => (heights.get(source) ?? 0) + Number(branch === "false"),
    );
    return wishes.reduce((sum, wish) => sum + wish / wishes.length, 0);
  }
  const stacks = Map.groupBy(graph.nodes, ({ id }) => columnOf(id));
  for (const [, stack] of [...stacks].sort(([one], [other]) => one - other)) {
    stack.sort((one, other) => wishOf(one) - wishOf(other));
    stack.forEach(({ id }, row) => heights.set(id, (row - (stack.length - 1) / 2) * ROW));
  }
  const nodes = graph.nodes.map((node) => ({
    ...node,
    position: { x: columnOf(node.id) * COLUMN, y: heights.get(node.id) ?? 0 },
  }));
  return { ...graph, nodes };
}

/** A graph that a program wrote may have no positions. */
export function laidOut(graph: Graph): Graph {
  return graph.nodes.map(positionOf).some(({ x, y }) => x || y) ? graph : arranged(graph);
}
