import { AgentPage } from "../agents/AgentPage";
import { AgentsPage } from "../agents/AgentsPage";
import type { Me } from "../api/generated";
import { ModelsPage } from "../models/ModelsPage";
import { UsagePage } from "../models/UsagePage";
import { AuditPage } from "../organization/AuditPage";
import { MembersPage } from "../organization/MembersPage";
import { PlanPage } from "../organization/PlanPage";
import { SettingsPage } from "../organization/SettingsPage";
import { WorkflowPage } from "../workflows/WorkflowPage";
import { WorkflowsPage } from "../workflows/WorkflowsPage";
import type { Org } from "./session";
import { NotFound } from "./Shell";

export function OrganizationPages({ me, org, parts }: { me: Me; org: Org; parts: string[] }) {
  const [page, id, ...rest] = parts;
  switch (page) {
    case undefined:
    case "agents":
      return id ? <AgentPage key={id} org={org} id={id} parts={rest} /> : <AgentsPage org={org} />;
    case "workflows":
      return id ? (
        <WorkflowPage key={id} org={org} id={id} parts={rest} />
      ) : (
        <WorkflowsPage org={org} />
      );
    case "members":
      return <MembersPage me={me} org={org} />;
    case "models":
      return <ModelsPage org={org} />;
    case "usage":
      return <UsagePage org={org} />;
    case "plan":
      return <PlanPage org={org} />;
    case "audit":
      return <AuditPage org={org} />;
    case "settings":
      return <SettingsPage org={org} />;
    default:
      return <NotFound />;
  }
}
