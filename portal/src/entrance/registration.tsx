// The two ways to a new account with an organization of its own.

import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { ServerFacts } from "../api/generated";
import { linkToken } from "../shell/router";
import { enter } from "../shell/session";
import { type Entries, Form } from "../ui/forms";
import { Doorway } from "../ui/layout";
import { EmailField, NameField, NewPasswordField, OrganizationField } from "./fields";
import { ProviderButtons } from "./providers";
import { CheckYourMail, ToSignIn } from "./recovery";

function founder(entries: Entries) {
  return {
    token: linkToken(),
    name: entries.text("name"),
    password: entries.exact("password"),
    organization: entries.text("organization"),
  };
}

export function Setup({ server }: { server: ServerFacts }) {
  if (!server.needs_setup) {
    return (
      <Doorway title="This server is set up" about="It has its first owner, who can invite you.">
        <ToSignIn />
      </Doorway>
    );
  }
  if (!linkToken()) {
    return (
      <Doorway title="This server has no owner yet">
        <p>
          Open the link that <code>handrail server</code> printed when it started. If you have lost
          it, start the server again for a new one.
        </p>
      </Doorway>
    );
  }
  async function setUp(entries: Entries) {
    await api("POST /api/setup", { body: { ...founder(entries), email: entries.text("email") } });
    location.replace("/"); // what the portal knows of the server has changed
  }
  return (
    <Doorway
      title="Set up your server"
      about="Create the first account. It owns your organization."
    >
      <Form verb="Create account" does={setUp}>
        <NameField />
        <EmailField />
        <NewPasswordField />
        <OrganizationField />
      </Form>
    </Doorway>
  );
}

export function SignUp({ server }: { server: ServerFacts }) {
  const [sentTo, setSentTo] = useState("");

  async function begin(entries: Entries) {
    await api("POST /api/sign-up", { body: { email: entries.text("email") } });
    setSentTo(entries.text("email"));
  }

  async function complete(entries: Entries) {
    await api("POST /api/sign-up/complete", { body: founder(entries) });
    await enter();
  }

  if (!server.sign_up) {
    return (
      <Doorway title="By invitation only" about="Ask an admin of your organization to invite you.">
        <ToSignIn />
      </Doorway>
    );
  }
  if (linkToken()) {
    return (
      <Doorway title="Finish your account" about="Your email address is confirmed.">
        <Form verb="Create account" does={complete}>
          <NameField />
          <NewPasswordField />
          <OrganizationField />
        </Form>
      </Doorway>
    );
  }
  if (sentTo)
    return <CheckYourMail>A message with the next step is on its way to {sentTo}.</CheckYourMail>;
  return (
    <Doorway title="Create an account" about="First, confirm your email address.">
      <Form verb="Send the link" does={begin}>
        <EmailField />
      </Form>
      <ProviderButtons />
      <ToSignIn />
    </Doorway>
  );
}
