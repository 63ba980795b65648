// The lists of a workflow's runs and versions.

import { api } from "../api/client";
import type { RunSummary } from "../api/generated";
import { Button } from "../ui/buttons";
import { Empty, Section } from "../ui/layout";
import { Badge } from "../ui/notices";
import { PagedTable, usePaged } from "../ui/paging";
import { Named } from "../ui/Table";
import { When } from "../ui/When";
import { StatusBadge, timeTaken } from "./status";
import type { WorkflowPlace } from "./WorkflowPage";

const TRIGGERS: Record<RunSummary["trigger"], string> = {
  test: "Test run",
  webhook: "Webhook",
  mcp: "MCP",
};

export function Runs({ org, at, path }: WorkflowPlace) {
  const runs = usePaged((offset) =>
    api("GET /api/orgs/{org}/workflows/{workflow}/runs", { ...at, offset }),
  );
  const stop = (run: string) =>
    api("POST /api/orgs/{org}/workflows/{workflow}/runs/{run}/cancel", { ...at, run }).then(
      runs.reload,
    );
  return (
    <Section
      title="Runs"
      about={org.isAdmin ? "A run holds its caller's code, so only they can open it." : "Your own."}
      actions={<Button does={runs.reload}>Refresh</Button>}
    >
      <PagedTable
        of={runs}
        label="Runs"
        keyOf={({ id }) => id}
        columns={{
          Started: ({ id, created_at, is_own }) =>
            is_own ? (
              <a href={`${path}/runs/${id}`}>
                <When at={created_at} />
              </a>
            ) : (
              <When at={created_at} />
            ),
          Outcome: ({ status, failed_node }) => (
            <>
              <StatusBadge status={status} />
              {failed_node && <span class="hint"> at {failed_node}</span>}
            </>
          ),
          "Called by": ({ trigger, member }) => <Named name={TRIGGERS[trigger]}>{member}</Named>,
          Version: ({ version }) => version ?? "Draft",
          Took: ({ created_at, ended_at }) =>
            ended_at && timeTaken(Date.parse(ended_at) - Date.parse(created_at)),
        }}
        actions={({ id, status }) =>
          status === "running" && <Button does={() => stop(id)}>Stop</Button>
        }
        empty={
          <Empty icon="play" title="No runs yet">
            Test runs, webhook calls and MCP calls are all listed here.
          </Empty>
        }
      />
    </Section>
  );
}

export function Versions({ at, path }: WorkflowPlace) {
  const versions = usePaged((offset) =>
    api("GET /api/orgs/{org}/workflows/{workflow}/versions", { ...at, offset }),
  );
  const latest = versions.value?.items[0]?.version;
  return (
    <Section title="Versions" about="Each save makes one. Callers get the latest.">
      <PagedTable
        of={versions}
        label="Versions"
        keyOf={({ version }) => version}
        columns={{
          Version: ({ version }) => (
            <span class="row">
              <a href={`${path}/versions/${version}`}>Version {version}</a>
              {version === latest && <Badge tone="good">In use</Badge>}
            </span>
          ),
          "Saved by": ({ author }) => author,
          Saved: ({ created_at }) => <When at={created_at} />,
        }}
      />
    </Section>
  );
}
