import { useEffect } from "preact/hooks";
import { api } from "../api/client";
import type { PlanView } from "../api/generated";
import type { Org } from "../shell/session";
import { Button } from "../ui/buttons";
import { Cell } from "../ui/cell";
import { ask } from "../ui/dialogs";
import { Empty, Facts, Page, Section } from "../ui/layout";
import { Loaded, useLoad } from "../ui/loading";
import { Callout } from "../ui/notices";
import { When } from "../ui/When";

/** A payment becomes known when Stripe tells the server, which may be after the browser is back. */
const POLL_MILLISECONDS = 3000;
const INTERVALS: Partial<Record<string, string>> = { month: "Monthly", year: "Yearly" };
const STATES = {
  trial: "Trial",
  active: "Active",
  past_due: "Payment overdue",
  expired: "Expired",
};

/** What this page last saw, so that the rest of the portal can follow. */
export const planChanges = new Cell("");

export function PlanPage({ org }: { org: Org }) {
  const plan = useLoad(() => api("GET /api/orgs/{org}/plan", { org: org.id }));
  const state = plan.value?.state;

  useEffect(() => {
    if (state) planChanges.set(state);
    if (state === "active" || state === "off") return undefined;
    const timer = setInterval(() => void plan.reload(), POLL_MILLISECONDS);
    return () => clearInterval(timer);
  }, [state]);

  return (
    <Page
      title="Plan"
      about="It covers the server's models and agents. History stays readable without one."
    >
      <Loaded of={plan}>
        {(view) =>
          view.state === "off" ? (
            <div class="card">
              <Empty icon="plan" title="This server has no plans">
                Everything on it is available to you.
              </Empty>
            </div>
          ) : (
            <Section title={view.summary}>
              <Facts
                of={{
                  Status: STATES[view.state],
                  Billing: INTERVALS[view.interval ?? ""] ?? "None",
                  [view.state === "expired" ? "Ended" : view.renews ? "Renews" : "Ends"]: (
                    <When at={view.ends_at} day />
                  ),
                }}
              />
              {org.role === "owner" ? (
                <Offers org={org.id} plan={view} reload={plan.reload} />
              ) : (
                <p class="quiet">Only an owner can change the plan.</p>
              )}
            </Section>
          )
        }
      </Loaded>
    </Page>
  );
}

function Offers({
  org,
  plan,
  reload,
}: {
  org: string;
  plan: PlanView;
  reload: () => Promise<void>;
}) {
  const leaveFor = ({ url }: { url: string }) => location.assign(url);
  const billing = plan.has_billing && (
    <Button does={() => api("POST /api/orgs/{org}/plan/billing", { org }).then(leaveFor)}>
      Cards and invoices
    </Button>
  );
  if (!plan.has_subscription) {
    if (!plan.intervals.length)
      return <p class="quiet">This server takes no payments. Ask its operator.</p>;
    return (
      <>
        <div class="actions">
          {plan.intervals.map((interval) => (
            <Button
              look="primary"
              does={() =>
                api("POST /api/orgs/{org}/plan/checkout", { org, body: { interval } }).then(
                  leaveFor,
                )
              }
            >
              Subscribe {INTERVALS[interval]?.toLowerCase()}
            </Button>
          ))}
          {billing}
        </div>
        <p class="hint">Stripe shows the price before you pay.</p>
      </>
    );
  }
  const cancel = () =>
    ask(
      "Cancel the renewal?",
      {
        verb: "Cancel renewal",
        danger: true,
        does: () => api("POST /api/orgs/{org}/plan/cancel", { org }).then(reload),
      },
      "The plan runs until the end of what has been paid for.",
    );
  return (
    <div class="actions">
      {billing}
      {plan.renews && (
        <Button look="danger" does={cancel}>
          Cancel renewal
        </Button>
      )}
      {!plan.renews && plan.state !== "expired" && (
        <Button
          look="primary"
          does={() => api("POST /api/orgs/{org}/plan/resume", { org }).then(reload)}
        >
          Resume renewal
        </Button>
      )}
    </div>
  );
}

export function PlanWarning({ org, plan }: { org: Org; plan: PlanView }) {
  if (plan.state === "off" || plan.state === "active") return null;
  return (
    <Callout tone={plan.state === "trial" ? "good" : "warning"}>
      <span>{plan.summary}</span>
      <a href={`${org.path}/plan`}>See the plan</a>
    </Callout>
  );
}
