import { BaseEdge, type EdgeProps, getBezierPath, getSmoothStepPath } from "@xyflow/react";

/** A curve that runs backwards would cut through its own nodes. */
export function Wire(props: EdgeProps) {
  const [path] =
    props.sourceX < props.targetX
      ? getBezierPath(props)
      : getSmoothStepPath({ ...props, borderRadius: 12 });
  return <BaseEdge path={path} />;
}
