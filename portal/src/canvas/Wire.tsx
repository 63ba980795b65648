import { BaseEdge, type EdgeProps, getBezierPath, getSmoothStepPath } from "@xyflow/react";
import { ROW } from "../workflows/graph";

/** A curve that runs backwards would cut through its own nodes, so it goes between or above them. */
export function Wire(props: EdgeProps) {
  const { sourceX, sourceY, targetX, targetY } = props;
  const above = Math.min(sourceY, targetY) - ROW / 2;
  const centerY = Math.abs(sourceY - targetY) < ROW ? above : undefined;
  const [path] =
    sourceX < targetX
      ? getBezierPath(props)
      : getSmoothStepPath({ ...props, centerY, borderRadius: 12 });
  return <BaseEdge path={path} />;
}
