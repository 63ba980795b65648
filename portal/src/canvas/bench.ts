// What the parts of the canvas share: the graph, what is selected, and the ways to change both.

import { type ReactFlowInstance, useReactFlow } from "@xyflow/react";
import { useState } from "preact/hooks";
import { Cell } from "../ui/cell";
import type { Draft } from "../workflows/draft";
import { arranged, type Graph, type GraphNode, NODE_SIZE, positionOf } from "../workflows/graph";
import { added, addedAfter, addedInto, newNode } from "./adding";
import { edgeId, nodeOf, without } from "./edits";
import type { NodeType } from "./kinds";

export const FIT = { maxZoom: 1, padding: { x: "40px", top: "28px", bottom: "64px" } } as const;
const LEAST_READABLE_ZOOM = 0.6;

export class Bench {
  /** Ids of nodes and of edges. */
  readonly selection = new Cell<ReadonlySet<string>>(new Set());
  /** Until the view is moved, it keeps showing all when its size changes. */
  showsAll = true;

  constructor(
    private readonly flow: ReactFlowInstance,
    private readonly read: () => Graph,
    /** Without one, nothing can be changed. */
    readonly draft?: Draft,
  ) {}

  get graph(): Graph {
    return this.read();
  }

  /** If it is the only one that is selected. */
  get node(): GraphNode | undefined {
    const nodes = this.graph.nodes.filter(({ id }) => this.selection.value.has(id));
    return nodes.every(({ id }) => id === nodes[0]?.id) ? nodes[0] : undefined;
  }

  edit(how: (graph: Graph) => Graph, gesture?: string): void {
    const graph = how(this.graph);
    if (graph !== this.graph) this.draft?.change({ ...this.draft.document, graph }, gesture);
  }

  select(...ids: string[]): void {
    this.selection.set(new Set(ids));
  }

  /** Selects it, and brings it into view. */
  reveal(id: string): void {
    this.select(id);
    const node = nodeOf(this.graph, id);
    if (!node) return;
    const { x, y } = positionOf(node);
    const [{ width, height }, view, zoom] = [NODE_SIZE, this.view(), this.flow.getZoom()];
    const isInView =
      x > view.left && y > view.top && x + width < view.right && y + height < view.bottom;
    if (isInView && zoom >= LEAST_READABLE_ZOOM / 2) return;
    this.showsAll = false;
    void this.flow.setCenter(x + width / 2, y + height / 2, {
      zoom: Math.max(zoom, LEAST_READABLE_ZOOM),
    });
  }

  /** After the selected node, into the selected edge, or else in the middle of the view. */
  add(type: NodeType): void {
    const { left, top, right, bottom } = this.view();
    const middle = {
      x: (left + right - NODE_SIZE.width) / 2,
      y: (top + bottom - NODE_SIZE.height) / 2,
    };
    const node = newNode(type, middle);
    const before = this.node;
    const edge = this.graph.edges.find((one) => this.selection.value.has(edgeId(one)));
    this.place((graph) =>
      before
        ? addedAfter(graph, node, before)
        : edge
          ? addedInto(graph, node, edge)
          : added(graph, node),
    );
  }

  duplicate(): void {
    const { node } = this;
    if (node) this.place((graph) => added(graph, node));
  }

  removeSelected(): void {
    if (!this.draft || !this.selection.value.size) return;
    this.edit((graph) => without(graph, this.selection.value));
    this.select();
    surface()?.focus(); // what had the focus is gone
  }

  arrange(): void {
    this.edit(arranged);
    this.showAll();
  }

  /** Once xyflow has the change. */
  showAll(): void {
    this.showsAll = true;
    setTimeout(() => void this.flow.fitView(FIT));
  }

  zoom(factor: number): void {
    this.showsAll = false;
    void this.flow.zoomTo(this.flow.getZoom() * factor);
  }

  private place(how: (graph: Graph) => Graph): void {
    this.edit(how);
    const node = this.graph.nodes.at(-1);
    if (node) this.reveal(node.id);
  }

  private view() {
    const box = surface()?.getBoundingClientRect() ?? new DOMRect();
    const from = this.flow.screenToFlowPosition({ x: box.left, y: box.top });
    const to = this.flow.screenToFlowPosition({ x: box.right, y: box.bottom });
    return { left: from.x, top: from.y, right: to.x, bottom: to.y };
  }
}

export function surface(): HTMLElement | null {
  return document.querySelector(".surface");
}

export function useBench(read: () => Graph, draft?: Draft): Bench {
  const flow = useReactFlow();
  return useState(() => new Bench(flow, read, draft))[0];
}
