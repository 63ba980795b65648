import { api } from "../api/client";
import type { Org } from "../shell/session";
import { Empty, Page } from "../ui/layout";
import { PagedTable, usePaged } from "../ui/paging";
import { Named } from "../ui/Table";
import { When } from "../ui/When";

export function AuditPage({ org }: { org: Org }) {
  const entries = usePaged((offset) => api("GET /api/orgs/{org}/audit", { org: org.id, offset }));
  return (
    <Page title="Audit log" about="Who changed what, newest first.">
      <div class="card">
        <PagedTable
          of={entries}
          label="Audit log"
          keyOf={({ id }) => id}
          columns={{
            Action: ({ action, target }) => <Named name={<code>{action}</code>}>{target}</Named>,
            By: ({ actor }) => actor,
            When: ({ created_at }) => <When at={created_at} />,
          }}
          empty={<Empty icon="audit" title="Nothing has happened yet" />}
        />
      </div>
    </Page>
  );
}
