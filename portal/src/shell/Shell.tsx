import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Me, ServerFacts } from "../api/generated";
import { createOrganization, mayCreateOrganization } from "../organization/creating";
import { planChanges, PlanWarning } from "../organization/PlanPage";
import { Button } from "../ui/buttons";
import { Icon, type IconName } from "../ui/Icon";
import { Brand, NavLink, Page } from "../ui/layout";
import { useLoad } from "../ui/loading";
import { address, navigate } from "./router";
import { type Org, signOut } from "./session";

export function Shell({
  me,
  server,
  org,
  children,
}: {
  me: Me;
  server: ServerFacts;
  org?: Org;
  children: ComponentChildren;
}) {
  const url = address.use();
  const { pathname } = url;
  const main = useRef<HTMLElement>(null);
  const [open, setOpen] = useState(false);
  const plan = useLoad(
    async () => org && api("GET /api/orgs/{org}/plan", { org: org.id }),
    [planChanges.use()],
  ).value;

  useLayoutEffect(() => {
    setOpen(false);
    main.current?.scrollTo(0, 0);
  }, [url]);

  const link = (to: string, icon: IconName, words: string, current?: boolean) => (
    <NavLink to={to} current={current}>
      <Icon name={icon} />
      <span class="clipped">{words}</span>
    </NavLink>
  );

  return (
    <div class="shell">
      <header class={open ? "sidebar open" : "sidebar"}>
        <button class="skip" onClick={() => main.current?.focus()}>
          Skip to content
        </button>
        <div class="row">
          <Brand />
          <button
            class="flat square fold"
            aria-label="Menu"
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          >
            <Icon name={open ? "close" : "menu"} />
          </button>
        </div>
        <nav aria-label="Main">
          {org && (
            <>
              <div class="row switcher">
                <select
                  aria-label="Organization"
                  value={org.id}
                  onChange={({ currentTarget }) => navigate(`/orgs/${currentTarget.value}`)}
                >
                  {me.organizations.map(({ id, name }) => (
                    <option value={id}>{name}</option>
                  ))}
                </select>
                {mayCreateOrganization(me, server) && (
                  <Button icon="add" label="New organization" does={createOrganization} />
                )}
              </div>
              {link(
                org.path,
                "agent",
                "Agents",
                pathname === org.path || pathname.startsWith(`${org.path}/agents`),
              )}
              {link(
                `${org.path}/workflows`,
                "workflow",
                "Workflows",
                pathname.startsWith(`${org.path}/workflows`),
              )}
              {link(`${org.path}/members`, "members", "Members")}
              {link(`${org.path}/models`, "models", "Models")}
              {link(`${org.path}/usage`, "usage", "Usage")}
              {plan && plan.state !== "off" && link(`${org.path}/plan`, "plan", "Plan")}
              {org.isAdmin && link(`${org.path}/audit`, "audit", "Audit log")}
              {link(`${org.path}/settings`, "settings", "Organization")}
            </>
          )}
          <div class="row own">
            <NavLink to="/account">
              <Icon name="user" />
              <span class="unseen">Account: </span>
              <span class="clipped">{me.name}</span>
            </NavLink>
            <Button icon="out" label="Sign out" does={signOut} />
          </div>
        </nav>
      </header>
      <main ref={main} tabIndex={-1}>
        {org && plan && !pathname.endsWith("/plan") && <PlanWarning org={org} plan={plan} />}
        {children}
      </main>
    </div>
  );
}

export function NotFound() {
  return (
    <Page
      title="Nothing here"
      about="This page does not exist, or belongs to an organization that you are not in."
    >
      <p>
        <a href="/">Go to the start</a>
      </p>
    </Page>
  );
}
