// Each change makes a new graph, which shares what it leaves alone. Judging it is the server's job.

import type { XYPosition } from "@xyflow/react";
import type { Graph, GraphEdge, GraphNode } from "../workflows/graph";

/** No node's id looks like one. */
export function edgeId({ source, branch, target }: GraphEdge): string {
  return `${source}:${branch ?? ""}:${target}`;
}

export function nodeOf(graph: Graph, id: string | undefined): GraphNode | undefined {
  return graph.nodes.find((node) => node.id === id);
}

export function changed(graph: Graph, node: GraphNode, changes: object): Graph {
  return {
    ...graph,
    nodes: graph.nodes.map((one) => (one === node ? { ...one, ...changes } : one)),
  };
}

export function moved(graph: Graph, places: Map<string, XYPosition>): Graph {
  const nodes = graph.nodes.map((node) => {
    const position = places.get(node.id);
    return position ? { ...node, position } : node;
  });
  return { ...graph, nodes };
}

export function connected(graph: Graph, edge: GraphEdge): Graph {
  const isThere = graph.edges.map(edgeId).includes(edgeId(edge));
  return isThere ? graph : { ...graph, edges: [...graph.edges, edge] };
}

/** `ids` are of nodes and of edges. */
export function without(graph: Graph, ids: ReadonlySet<string>): Graph {
  const stays = (edge: GraphEdge) =>
    ![edgeId(edge), edge.source, edge.target].some((id) => ids.has(id));
  return {
    ...graph,
    nodes: graph.nodes.filter(({ id }) => !ids.has(id)),
    edges: graph.edges.filter(stays),
  };
}

/** Its edges follow it, and so does `nodes.ID` in Liquid. Other text stays as it is. */
export function renamed(graph: Graph, node: GraphNode, id: string): Graph {
  const now = (end: string) => (end === node.id ? id : end);
  const inLiquid = (code: string) =>
    code.replace(
      /"[^"]*"|'[^']*'|(?<![\w.])(nodes(?:\.|\[["']))(\w+)(["']\])?/g,
      (quoted, before: string | undefined, read: string, after: string | undefined) =>
        before ? `${before}${now(read)}${after ?? ""}` : quoted,
    );
  function reading(setting: string, value: unknown) {
    if (typeof value !== "string") return value;
    return setting === "condition" ? inLiquid(value) : value.replace(/{{.*?}}|{%.*?%}/gs, inLiquid);
  }
  return {
    ...graph,
    nodes: JSON.parse(JSON.stringify(changed(graph, node, { id }).nodes, reading)) as GraphNode[],
    edges: graph.edges.map((edge) => ({
      ...edge,
      source: now(edge.source),
      target: now(edge.target),
    })),
  };
}
