import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { memo } from "preact/compat";
import { Icon, type IconName } from "../ui/Icon";
import { type GraphNode, nameOf } from "../workflows/graph";
import { type Status, STATUS } from "../workflows/status";
import { branchesOf, KINDS, takesInput } from "./kinds";

export type Shown = Node<{ node: GraphNode; problem?: string; status?: Status }, "card">;

const MARKS: Record<Status, IconName> = {
  running: "clock",
  success: "check",
  error: "close",
  skipped: "minus",
  canceled: "stop",
};

export function describe({ node, problem, status }: Shown["data"]): string {
  const parts = [nameOf(node), KINDS[node.type].title, status && STATUS[status].words, problem];
  return [...new Set(parts)].filter(Boolean).join(", ");
}

export const NodeCard = memo(({ data, isConnectable }: NodeProps<Shown>) => {
  const { node, problem, status } = data;
  const kind = KINDS[node.type];
  const ends = { isConnectable, "aria-hidden": true }; // by keyboard, the node's form connects it
  return (
    <div class={`node ${problem ? "refused" : (status ?? "")}`}>
      {takesInput(node) && <Handle type="target" position={Position.Left} {...ends} />}
      <span class="tile">
        <Icon name={kind.icon} />
      </span>
      <div class="grow">
        <strong class="clipped">{nameOf(node)}</strong>
        <span class="hint clipped">{node.type === "llm_call" ? node.model : kind.title}</span>
      </div>
      {(problem ?? status) && (
        <span class="verdict" title={status && STATUS[status].words}>
          <Icon name={status && !problem ? MARKS[status] : "alert"} />
        </span>
      )}
      {problem && <p class="refusal">{problem}</p>}
      {branchesOf(node).map((branch) => (
        <Handle key={branch} id={branch} type="source" position={Position.Right} {...ends}>
          {branch && <span class="branch">{branch}</span>}
        </Handle>
      ))}
    </div>
  );
});
