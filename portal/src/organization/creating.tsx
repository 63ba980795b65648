import { api } from "../api/client";
import type { Me, ServerFacts } from "../api/generated";
import { enter } from "../shell/session";
import { Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { type Entries, Field } from "../ui/forms";
import { Page } from "../ui/layout";

export function createOrganization() {
  async function does(entries: Entries) {
    const { id } = await api("POST /api/orgs", { body: { name: entries.text("name") } });
    await enter(`/orgs/${id}`);
  }
  const hint = "It has its own members, models and agents. You are its owner.";
  return ask(
    "New organization",
    { verb: "Create", does },
    <Field label="Name" name="name" hint={hint} />,
  );
}

export function mayCreateOrganization(me: Me, server: ServerFacts): boolean {
  return server.sign_up || me.organizations.some(({ role }) => role === "owner");
}

export function NoOrganization({ me, server }: { me: Me; server: ServerFacts }) {
  return (
    <Page title="You are in no organization" about={`Ask an admin to invite ${me.email}.`}>
      {mayCreateOrganization(me, server) && (
        <div class="actions">
          <Button look="primary" icon="add" does={createOrganization}>
            New organization
          </Button>
        </div>
      )}
    </Page>
  );
}
