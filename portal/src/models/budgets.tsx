import { api } from "../api/client";
import type { MemberUsage } from "../api/generated";
import { ask } from "../ui/dialogs";
import { type Entries, Field } from "../ui/forms";

const AMOUNT = { type: "number", min: 0, step: "any", optional: true } as const;

export async function editBudgets(org: string) {
  const { organization_usd, member_usd } = await api("GET /api/orgs/{org}/budgets", { org });
  const does = (entries: Entries) =>
    api("PUT /api/orgs/{org}/budgets", {
      org,
      body: {
        organization_usd: entries.number("organization"),
        member_usd: entries.number("member"),
      },
    });
  return ask(
    "Monthly budgets",
    { verb: "Save", does },
    <>
      <p>In US dollars. A request that could pass a budget is refused. Empty means no limit.</p>
      <Field
        {...AMOUNT}
        label="Whole organization"
        name="organization"
        initial={organization_usd}
      />
      <Field
        {...AMOUNT}
        label="Each member"
        name="member"
        initial={member_usd}
        hint="For those who have no budget of their own."
      />
    </>,
  );
}

export function editMemberBudget(
  org: string,
  { user_id, name, budget_usd, has_own_budget }: MemberUsage,
) {
  const does = (entries: Entries) =>
    api("PUT /api/orgs/{org}/budgets/members/{user}", {
      org,
      user: user_id,
      body: { usd: entries.number("usd") },
    });
  return ask(
    `Monthly budget of ${name}`,
    { verb: "Save", does },
    <Field
      {...AMOUNT}
      label="US dollars"
      name="usd"
      initial={has_own_budget ? budget_usd : null}
      hint="Leave it empty for the budget that each member has."
    />,
  );
}
