import type { WorkflowItem, WorkflowNode } from "../../protocol.generated";
import { count } from "../../words";
import { Activity } from "../chat/Activity";
import { Icon, type IconName } from "../controls/Icon";

const MARKS: Record<WorkflowNode["status"], [icon: IconName, words: string]> = {
  running: ["forward", "Running"],
  done: ["check", "Done"],
  failed: ["close", "Failed"],
  skipped: ["circle", "Skipped"],
  stopped: ["stop", "Stopped"],
};

/** While it runs every node is in view. Afterwards they fold into one line. */
export function Progress({ item, live }: { item: WorkflowItem; live: boolean }) {
  const isRunning = live && item.status === "running";
  const settled = <Status,>(status: Status) =>
    status === "running" && !isRunning ? "stopped" : status;
  const title = `Workflow ${item.name}`;
  const nodes = item.nodes.length > 0 && (
    <div class="plan bounded" role="group" aria-label="Progress" tabIndex={0}>
      <ul aria-label="Nodes">
        {item.nodes.map((node) => (
          <Node key={node.id} {...node} status={settled(node.status)} />
        ))}
      </ul>
    </div>
  );
  if (isRunning) {
    return (
      <div class="workflow">
        <Activity title={title} />
        {nodes}
      </div>
    );
  }
  const notes = [
    item.status !== "done" && settled(item.status),
    nodes && count(item.nodes.length, "node"),
  ];
  return (
    <Activity
      title={title}
      note={notes.filter(Boolean).join(" · ")}
      failed={item.status === "failed"}
    >
      {nodes}
    </Activity>
  );
}

function Node({ id, kind, status, error }: WorkflowNode) {
  const [icon, words] = MARKS[status];
  return (
    <li class={status === "running" ? "doing" : "done"}>
      <span class="mark" role="img" aria-label={words}>
        <Icon name={icon} />
      </span>
      <span class="grow">
        {id} <span class="quiet">{kind}</span> {error && <span class="bad">{error}</span>}
      </span>
    </li>
  );
}
