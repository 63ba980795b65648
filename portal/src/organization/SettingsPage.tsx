import { api } from "../api/client";
import { enter, type Org, refreshMe } from "../shell/session";
import { Button } from "../ui/buttons";
import { confirmRemoval } from "../ui/dialogs";
import { type Entries, Field, Form } from "../ui/forms";
import { Page, Section } from "../ui/layout";
import { announce } from "../ui/notices";
import { ROLE_WORDS } from "./roles";
import { SingleSignOn } from "./SingleSignOn";

export function SettingsPage({ org }: { org: Org }) {
  async function rename(entries: Entries) {
    await api("PATCH /api/orgs/{org}", { org: org.id, body: { name: entries.text("name") } });
    await refreshMe();
    announce("Saved.");
  }

  const leave = () =>
    confirmRemoval(
      "Leave",
      org.name,
      "You lose its models, its agents and your chats with them. To come back, you need an invitation.",
      () => api("DELETE /api/orgs/{org}/membership", { org: org.id }).then(() => enter()),
    );

  return (
    <Page title="Organization" about={`Your role in ${org.name}: ${ROLE_WORDS[org.role]}.`}>
      {org.role === "owner" && (
        <Section title="General">
          <Form verb="Save" does={rename}>
            <Field label="Name" name="name" initial={org.name} />
          </Form>
        </Section>
      )}
      {org.isAdmin && <SingleSignOn org={org.id} />}
      <Section
        title="Leave"
        about="Your account and your other organizations stay."
        actions={
          <Button look="danger" does={leave}>
            Leave organization
          </Button>
        }
      />
    </Page>
  );
}
