// A run as its events tell it. They are the webhook's, and each connection replays them all.

import { useEffect, useState } from "preact/hooks";
import { urlOf } from "../api/client";
import { follow } from "../api/stream";
import type { Status } from "../workflows/status";
import type { WorkflowPlace } from "../workflows/WorkflowPage";

export interface Outcome {
  status: Status;
  output?: unknown;
  error?: string;
  durationMs?: number;
  branch?: string;
}

export interface Run extends Outcome {
  id: string;
  nodes: Map<string, Outcome>;
  /** Why what is shown may be behind. */
  trouble?: string;
}

/** A fast run changes more nodes at once than a frame has time to draw. */
const NODES_A_FRAME = 12;

type Data = Outcome & Record<"nodeId" | "delta" | "message" | "startedAt" | "completedAt", string>;

export function useRun(at: WorkflowPlace["at"], id: string | undefined): Run | undefined {
  const [shown, show] = useState<Run>();

  useEffect(() => {
    if (!id) return undefined;
    const stop = new AbortController();
    const begun: Run = { id, status: "running", nodes: new Map() };
    const run = { ...begun };
    const undrawn = new Map<string, Outcome>();
    let frame = 0;
    function update(changes: Partial<Run>) {
      Object.assign(run, changes);
      frame ||= requestAnimationFrame(draw);
    }
    function draw() {
      for (const [node, outcome] of [...undrawn].slice(0, NODES_A_FRAME)) {
        run.nodes.set(node, outcome);
        undrawn.delete(node);
      }
      frame = undrawn.size && requestAnimationFrame(draw);
      show(undrawn.size ? { ...begun, trouble: run.trouble } : { ...run }); // its end comes last
    }
    function event(name: string, data: Data) {
      if (stop.signal.aborted) return;
      const { nodeId, status, output, error } = data;
      if (name === "node_start") undrawn.set(nodeId, { status: "running", output: "" });
      if (name === "node_complete") undrawn.set(nodeId, data);
      if (name === "llm_delta") {
        const said = (undrawn.get(nodeId) ?? run.nodes.get(nodeId))?.output as string;
        undrawn.set(nodeId, { status: "running", output: said + data.delta });
      }
      const durationMs = Date.parse(data.completedAt) - Date.parse(data.startedAt);
      if (name === "result") update({ status, output, error, durationMs });
      if (name === "error") update({ status: "error", error: data.message });
      if (name === "result" || name === "error") stop.abort();
      update({ trouble: undefined });
    }
    void follow(
      urlOf("GET /api/orgs/{org}/workflows/{workflow}/runs/{run}/events", { ...at, run: id }),
      {
        event: (name, data) => event(name, data as Data),
        lost: () => update({ trouble: "The connection was lost. Connecting again…" }),
        closed: (error) => update({ status: "error", error }),
      },
      stop.signal,
    );
    return () => {
      stop.abort();
      cancelAnimationFrame(frame);
    };
  }, [id]);

  if (!id) return undefined;
  return shown?.id === id ? shown : { id, status: "running", nodes: new Map() };
}
