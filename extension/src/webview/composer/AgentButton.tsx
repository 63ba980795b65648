import { Icon } from "../controls/Icon";
import { tell } from "../host";
import type { State } from "../state";

/** The hosted agent that would answer, if any. A chat stays with the agent that began it. */
export function hostedAgent({ chat, latest, setup }: State): string | null {
  return (chat !== undefined && latest ? latest : setup)?.agent ?? null;
}

export function AgentButton(state: State) {
  const agent = hostedAgent(state);
  if (!agent && !state.setup?.hasTeam) return null;
  const who = agent ? `${agent} answers, from the team server.` : "The local agent answers.";
  return (
    <div class="menu-holder agent">
      <button
        class="flat"
        aria-label={`Agent: ${agent ?? "local"}`}
        title={`${who} Select the agent for new chats.`}
        onClick={() => tell({ type: "selectAgent" })}
      >
        <Icon name={agent ? "cloud" : "editor"} />
        <span class="clipped">{agent ?? "Local agent"}</span>
      </button>
    </div>
  );
}
