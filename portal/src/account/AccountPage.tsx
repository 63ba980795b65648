import { api } from "../api/client";
import type { Me, ServerFacts } from "../api/generated";
import { NameField, NewPasswordField, PasswordField } from "../entrance/fields";
import { refreshMe } from "../shell/session";
import { applyTheme, theme } from "../shell/theme";
import { Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { type Entries, Form, Select } from "../ui/forms";
import { Page, Section } from "../ui/layout";
import { announce, Callout } from "../ui/notices";
import { Keys } from "./Keys";

export function AccountPage({ me, server }: { me: Me; server: ServerFacts }) {
  async function rename(entries: Entries) {
    await api("PATCH /api/me", { body: { name: entries.text("name") } });
    await refreshMe();
    announce("Saved.");
  }

  async function sendVerification() {
    await api("POST /api/me/verification");
    announce(`A link is on its way to ${me.email}.`);
  }

  return (
    <Page title="Account" about={me.email}>
      {!me.email_verified && server.mail && (
        <Callout tone="warning">
          <span class="grow">Your email address is not verified.</span>
          <Button does={sendVerification}>Send a link</Button>
        </Callout>
      )}
      <Section title="Profile">
        <Form verb="Save" does={rename}>
          <div class="pair">
            <NameField initial={me.name} />
            <Select
              label="Theme in this browser"
              name="theme"
              initial={theme.value}
              changed={applyTheme}
              choices={[
                ["system", "As the system"],
                ["light", "Light"],
                ["dark", "Dark"],
              ]}
            />
          </div>
        </Form>
      </Section>
      <Section
        title="Password"
        about={
          me.has_password
            ? "Changing it signs out your other browsers."
            : "You sign in with a provider, and need none."
        }
        actions={
          <Button does={() => changePassword(me)}>
            {me.has_password ? "Change password" : "Set a password"}
          </Button>
        }
      />
      <Keys />
    </Page>
  );
}

function changePassword(me: Me) {
  async function does(entries: Entries) {
    const body = { current: entries.exact("current") || null, password: entries.exact("password") };
    await api("PUT /api/me/password", { body });
    await refreshMe();
    announce("Your password has been changed.");
  }
  return ask(
    "Choose a new password",
    { verb: "Change password", does },
    <>
      {me.has_password && <PasswordField label="Current password" name="current" />}
      <NewPasswordField label="New password" />
    </>,
  );
}
