// What is done by a link in an email: a new password, and verifying the address.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { ServerFacts } from "../api/generated";
import { linkToken } from "../shell/router";
import { enter } from "../shell/session";
import { Copyable } from "../ui/buttons";
import { type Entries, Form } from "../ui/forms";
import { Doorway } from "../ui/layout";
import { announce } from "../ui/notices";
import { EmailField, NewPasswordField } from "./fields";

export function ToSignIn() {
  return (
    <p class="aside">
      <a href="/sign-in">Go to sign in</a>
    </p>
  );
}

export function CheckYourMail({ children }: { children: ComponentChildren }) {
  return (
    <Doorway title="Check your email" about={children}>
      <ToSignIn />
    </Doorway>
  );
}

export function Forgot({ server }: { server: ServerFacts }) {
  const [sentTo, setSentTo] = useState("");

  async function request(entries: Entries) {
    await api("POST /api/password/forgot", { body: { email: entries.text("email") } });
    setSentTo(entries.text("email"));
  }

  if (sentTo)
    return (
      <CheckYourMail>
        If {sentTo} has an account, a link to choose a new password is on its way.
      </CheckYourMail>
    );
  if (!server.mail) {
    return (
      <Doorway
        title="Reset your password"
        about="This server sends no email. Its operator can give you a link."
      >
        <Copyable name="command for the operator" text="handrail server --reset-link EMAIL" />
        <ToSignIn />
      </Doorway>
    );
  }
  return (
    <Doorway title="Reset your password" about="You get a link by email to choose a new one.">
      <Form verb="Send the link" does={request}>
        <EmailField />
      </Form>
      <ToSignIn />
    </Doorway>
  );
}

export function Reset() {
  async function reset(entries: Entries) {
    await api("POST /api/password/reset", {
      body: { token: linkToken(), password: entries.exact("password") },
    });
    await enter();
    announce("Your password has been changed.");
  }
  return (
    <Doorway
      title="Choose a new password"
      about="This signs out your other browsers, and revokes your devices and API keys."
    >
      <Form verb="Change password" does={reset}>
        <NewPasswordField label="New password" />
      </Form>
      <p class="aside">
        <a href="/forgot">Get a new link</a>
      </p>
    </Doorway>
  );
}

/** It takes a click, since mail scanners open links and would use this one up. */
export function Verify() {
  async function verify() {
    await api("POST /api/email/verify", { body: { token: linkToken() } });
    await enter();
    announce("Your email address is verified.");
  }
  return (
    <Doorway title="Verify your email address" about="Confirm that this address is yours.">
      <Form verb="Verify" does={verify} />
    </Doorway>
  );
}
