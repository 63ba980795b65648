// Each change makes a new graph, which shares what it leaves alone. Judging it is the server's job.

import type { XYPosition } from "@xyflow/react";
import {
  type Graph,
  type GraphEdge,
  type GraphNode,
  NODE_SIZE,
  positionOf,
  ROW,
} from "../workflows/graph";
import { KINDS, type NodeType, settingsOf } from "./kinds";

/** No node's id looks like one. */
export function edgeId({ source, branch, target }: GraphEdge): string {
  return `${source}:${branch ?? ""}:${target}`;
}

export function nodeOf(graph: Graph, id: string | undefined): GraphNode | undefined {
  return graph.nodes.find((node) => node.id === id);
}

export function newNode(graph: Graph, type: NodeType, near: XYPosition): GraphNode {
  const { stem, title } = KINDS[type];
  const settings = Object.fromEntries(
    settingsOf(type).map(([name, { initial }]) => [name, initial]),
  );
  return copyOf(graph, { ...settings, id: stem, type, name: title, position: near });
}

/** With an id and a place of its own. */
export function copyOf(graph: Graph, node: GraphNode): GraphNode {
  const stem = node.id.replace(/_\d+$/, "");
  let id = stem;
  for (let number = 2; nodeOf(graph, id); number++) id = `${stem}_${number}`;
  const position = { ...positionOf(node) };
  const covers = ({ x, y }: XYPosition) =>
    Math.abs(x - position.x) < NODE_SIZE.width && Math.abs(y - position.y) < NODE_SIZE.height;
  while (graph.nodes.map(positionOf).some(covers)) position.y += ROW;
  const name =
    node.name && node.name.replace(/ \d+$/, "") + id.slice(stem.length).replace("_", " ");
  return { ...node, id, name, position };
}

export function added(graph: Graph, node: GraphNode): Graph {
  return { ...graph, nodes: [...graph.nodes, node] };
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

/** Its edges follow it, and so does `nodes.ID` in templates. */
export function renamed(graph: Graph, node: GraphNode, id: string): Graph {
  const now = (end: string) => (end === node.id ? id : end);
  const reading = (_: string, value: unknown) =>
    typeof value === "string"
      ? value.replace(/(?<![\w.])nodes\.(\w+)/g, (_, read: string) => `nodes.${now(read)}`)
      : value;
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
