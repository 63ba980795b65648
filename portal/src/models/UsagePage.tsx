import { dollars } from "@extension/dollars";
import { count } from "@extension/words";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { ModelUsage, UsageReport } from "../api/generated";
import type { Org } from "../shell/session";
import { Button } from "../ui/buttons";
import { Facts, Page, Section } from "../ui/layout";
import { type Load, Loaded, useLoad } from "../ui/loading";
import { PagedTable, usePaged } from "../ui/paging";
import { Named, Table } from "../ui/Table";
import { editBudgets, editMemberBudget } from "./budgets";

const MONTH = { month: "long", year: "numeric", timeZone: "UTC" } as const;
const MONTHS_OFFERED = 13;

type Totals = Omit<ModelUsage, "model">;

const TOTALS = {
  Requests: ({ requests }: Totals) => requests.toLocaleString(),
  "Input tokens": ({ input_tokens }: Totals) => input_tokens.toLocaleString(),
  "Output tokens": ({ output_tokens }: Totals) => output_tokens.toLocaleString(),
  Spent: spent,
};

function spent({ spent_usd, unpriced_requests }: Totals): string {
  if (!unpriced_requests) return dollars(spent_usd);
  return spent_usd ? `At least ${dollars(spent_usd)}` : "Unknown";
}

const budget = (amount: number | null) => (amount === null ? "No limit" : dollars(amount));

export function UsagePage({ org }: { org: Org }) {
  const [month, setMonth] = useState<string>();
  const [revision, setRevision] = useState(0);
  const own = useLoad(
    () => api("GET /api/orgs/{org}/usage/me", { org: org.id, month }),
    [month, revision],
  );
  const now = new Date();
  const months = Array.from(
    { length: MONTHS_OFFERED },
    (_, back) => new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - back)),
  );
  return (
    <Page
      title="Usage"
      about="What the server's models were used for. Budgets begin anew each month, by UTC."
      actions={
        <select
          class="slim"
          aria-label="Month"
          onChange={({ currentTarget }) => setMonth(currentTarget.value)}
        >
          {months.map((first) => (
            <option value={first.toISOString().slice(0, 7)}>
              {first.toLocaleString(undefined, MONTH)}
            </option>
          ))}
        </select>
      }
    >
      {org.isAdmin && (
        <Everyone org={org.id} {...{ month, revision }} changed={() => setRevision(revision + 1)} />
      )}
      <Report title="You" of={own} />
    </Page>
  );
}

function Everyone({
  org,
  month,
  revision,
  changed,
}: {
  org: string;
  month?: string;
  revision: number;
  changed: () => void;
}) {
  const all = useLoad(() => api("GET /api/orgs/{org}/usage", { org, month }), [month, revision]);
  const members = usePaged(
    (offset) => api("GET /api/orgs/{org}/usage/members", { org, month, offset }),
    [month, revision],
  );
  return (
    <>
      <Report
        title="Whole organization"
        of={all}
        actions={<Button does={() => editBudgets(org).then(changed)}>Set budgets</Button>}
      />
      <Section title="By member">
        <PagedTable
          of={members}
          label="Usage by member"
          keyOf={({ user_id }) => user_id}
          columns={{
            Member: ({ name, email, is_member }) => (
              <Named name={is_member ? name : `${name} (has left)`}>{email}</Named>
            ),
            ...TOTALS,
            Budget: ({ budget_usd }) => budget(budget_usd),
          }}
          actions={(member) =>
            member.is_member && (
              <Button
                icon="edit"
                label={`Set the budget of ${member.name}`}
                does={() => editMemberBudget(org, member).then(changed)}
              />
            )
          }
        />
      </Section>
    </>
  );
}

function Report({
  title,
  of,
  actions,
}: {
  title: string;
  of: Load<UsageReport>;
  actions?: ComponentChildren;
}) {
  return (
    <Section title={title} actions={actions}>
      <Loaded of={of}>
        {(report) => (
          <>
            <div class="figures">
              <Facts
                of={{
                  Spent: spent(report),
                  Budget: budget(report.budget_usd),
                  Requests: TOTALS.Requests(report),
                  Tokens: (report.input_tokens + report.output_tokens).toLocaleString(),
                }}
              />
            </div>
            {!!report.budget_usd && (
              <progress
                aria-label={`${title}: budget used`}
                max={report.budget_usd}
                value={report.spent_usd}
              />
            )}
            {report.unpriced_requests > 0 && (
              <p class="hint">
                The price of {count(report.unpriced_requests, "request")} is unknown. An admin can
                give each model one.
              </p>
            )}
            {report.unresolved_requests > 0 && (
              <p class="hint">
                {count(report.unresolved_requests, "request")} ended without a final count. The most
                that can have cost, {dollars(report.unresolved_usd)}, is included.
              </p>
            )}
            <Table
              label={`${title}: by model`}
              rows={report.models}
              keyOf={({ model }) => model}
              columns={{ Model: ({ model }) => <Named name={model} />, ...TOTALS }}
            />
          </>
        )}
      </Loaded>
    </Section>
  );
}
