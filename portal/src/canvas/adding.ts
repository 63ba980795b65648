// Where a new node goes. It is the last of the graph that comes back.

import type { XYPosition } from "@xyflow/react";
import {
  COLUMN,
  type Graph,
  type GraphEdge,
  type GraphNode,
  NODE_SIZE,
  positionOf,
  ROW,
} from "../workflows/graph";
import { connected, edgeId, moved, nodeOf, without } from "./edits";
import { branchesOf, KINDS, type NodeType, settingsOf, takesInput } from "./kinds";

export const GRID = 10;

export function newNode(type: NodeType, { x, y }: XYPosition): GraphNode {
  const settings = Object.fromEntries(
    settingsOf(type).map(([name, { initial }]) => [name, initial]),
  );
  const position = { x: Math.round(x / GRID) * GRID, y: Math.round(y / GRID) * GRID };
  return { ...settings, id: KINDS[type].stem, type, name: KINDS[type].title, position };
}

/** With an id and a place of its own. */
export function added(graph: Graph, node: GraphNode, near = positionOf(node)): Graph {
  const id = freeId(graph, node);
  const position = { ...near };
  const covers = ({ x, y }: XYPosition) =>
    Math.abs(x - position.x) < NODE_SIZE.width && Math.abs(y - position.y) < ROW;
  for (let tried = 1; graph.nodes.map(positionOf).some(covers); tried++)
    position.y += ((tried % 2 ? tried : -tried) * ROW) / 2; // below, then above, ever further
  const name =
    node.name && `${node.name.replace(/ \d+$/, "")} ${/_(\d+)$/.exec(id)?.[1] ?? ""}`.trim();
  return { ...graph, nodes: [...graph.nodes, { ...node, id, name, position }] };
}

/** Of a condition it takes a branch that is still free. */
export function addedAfter(graph: Graph, node: GraphNode, before: GraphNode): Graph {
  const { x, y } = positionOf(before);
  const placed = added(graph, node, { x: x + COLUMN, y });
  const used = graph.edges.filter(({ source }) => source === before.id).map(({ branch }) => branch);
  const ways = branchesOf(before);
  const branch = ways.find((way) => !used.includes(way)) ?? ways[0];
  if (branch === undefined || !takesInput(node)) return placed;
  return connected(placed, { source: before.id, target: freeId(graph, node), branch });
}

/** What comes after the edge makes room. */
export function addedInto(graph: Graph, node: GraphNode, edge: GraphEdge): Graph {
  const [after, [branch]] = [nodeOf(graph, edge.target), branchesOf(node)];
  if (!after || branch === undefined || !takesInput(node)) return added(graph, node);
  const [id, gap] = [freeId(graph, node), positionOf(after)];
  const places = graph.nodes
    .filter((one) => positionOf(one).x >= gap.x)
    .map((one) => [one.id, { ...positionOf(one), x: positionOf(one).x + COLUMN }] as const);
  const opened = moved(without(graph, new Set([edgeId(edge)])), new Map(places));
  const edges = [
    { ...edge, target: id },
    { source: id, target: edge.target, branch },
  ];
  return edges.reduce(connected, added(opened, node, gap));
}

function freeId(graph: Graph, node: GraphNode): string {
  const stem = node.id.replace(/_\d+$/, "");
  let id = stem;
  for (let number = 2; nodeOf(graph, id); number++) id = `${stem}_${number}`;
  return id;
}
