import { api } from "../api/client";
import type { AgentView } from "../api/generated";
import { ChatPage } from "../chat/ChatPage";
import type { Org } from "../shell/session";
import { NavLink, Page, Title } from "../ui/layout";
import { Loaded, Loading, useLoad } from "../ui/loading";
import { Badge } from "../ui/notices";
import { AgentSettings } from "./AgentSettings";
import { Integrations } from "./Integrations";
import { Memory } from "./Memory";
import { Routines } from "./Routines";
import { Skills } from "./Skills";

export interface AgentPlace {
  org: Org;
  agent: AgentView;
  /** The parameters that the agent's routes share. */
  at: { org: string; agent: string };
  /** Of its pages. */
  path: string;
  reload: () => Promise<void>;
}

const TABS = [
  { part: "memory", title: "Memory", Content: Memory },
  { part: "skills", title: "Skills", Content: Skills },
  { part: "routines", title: "Routines", Content: Routines },
  { part: "integrations", title: "Integrations", Content: Integrations, forAdmins: true },
  { part: "settings", title: "Settings", Content: AgentSettings },
];

export function AgentPage({
  org,
  id,
  parts: [part, chat],
}: {
  org: Org;
  id: string;
  parts: string[];
}) {
  const at = { org: org.id, agent: id };
  const load = useLoad(() => api("GET /api/orgs/{org}/agents/{agent}", at));
  if (load.problem)
    return (
      <Page title="Agent">
        <Loaded of={load}>{() => null}</Loaded>
      </Page>
    );
  if (!load.value)
    return (
      <div class="page">
        <Loading />
      </div>
    );

  const [agent, path] = [load.value, `${org.path}/agents/${id}`];
  const place = { org, agent, at, path, reload: load.reload };
  const tabs = TABS.filter(({ forAdmins }) => org.isAdmin || !forAdmins);
  const shown = tabs.find((tab) => tab.part === part);
  return (
    <>
      <div class="agent-head">
        <div class="row">
          <Title text={agent.name} />
          {agent.editor_access && <Badge tone="good">Editor access</Badge>}
        </div>
        <nav class="tabs" aria-label="Agent">
          <NavLink to={path} current={!shown}>
            Chat
          </NavLink>
          {tabs.map((tab) => (
            <NavLink key={tab.part} to={`${path}/${tab.part}`}>
              {tab.title}
            </NavLink>
          ))}
        </nav>
      </div>
      {shown ? (
        <div class="page">
          <shown.Content {...place} />
        </div>
      ) : (
        <ChatPage {...place} chat={chat} />
      )}
    </>
  );
}
