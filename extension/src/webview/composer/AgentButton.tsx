import type { RemoteAgent } from "../../messages";
import { Icon } from "../controls/Icon";
import { tell } from "../host";
import type { State } from "../state";

/** The hosted agent or workflow that would answer, if any. A chat stays with the agent that began it. */
export function hostedAgent({ chat, latest, setup }: State): RemoteAgent | null {
  return (chat !== undefined && latest ? latest : setup)?.agent ?? null;
}

export function AgentButton(state: State) {
  const agent = hostedAgent(state);
  if (!agent && !state.setup?.hasAgents) return null;
  const how = agent?.isWorkflow ? "as a workflow" : "from the team server";
  const who = agent ? `${agent.name} answers, ${how}.` : "The local agent answers.";
  return (
    <div class="menu-holder agent">
      <button
        class="flat"
        aria-label={`Agent: ${agent?.name ?? "local"}`}
        title={`${who} Select the agent for new chats.`}
        onClick={() => tell({ type: "selectAgent" })}
      >
        <Icon name={agent ? "cloud" : "editor"} />
        <span class="clipped">{agent?.name ?? "Local agent"}</span>
      </button>
    </div>
  );
}
