import { api } from "../api/client";
import type { InvitationPreview, Me, OrganizationView } from "../api/generated";
import { here, linkToken } from "../shell/router";
import { enter, signOut } from "../shell/session";
import { type Entries, Form } from "../ui/forms";
import { Doorway } from "../ui/layout";
import { useLoad } from "../ui/loading";
import { Callout } from "../ui/notices";
import { NameField, NewPasswordField } from "./fields";
import { ProviderButtons } from "./providers";
import { ToSignIn } from "./recovery";

export function Invitation({ me }: { me: Me | null }) {
  const token = linkToken();
  const { value: invitation, problem } = useLoad(() =>
    api("POST /api/invitations/preview", { body: { token } }),
  );
  if (problem) {
    return (
      <Doorway title="This invitation does not work">
        <Callout tone="bad">{problem}</Callout>
        <ToSignIn />
      </Doorway>
    );
  }
  if (!invitation) return null;
  const { organization, email, role } = invitation;
  return (
    <Doorway
      title={`Join ${organization}`}
      about={`${email} is invited as ${role === "member" ? "a" : "an"} ${role}.`}
    >
      {!me ? (
        <Newcomer token={token} invitation={invitation} />
      ) : me.email === email ? (
        <Form
          verb="Accept invitation"
          does={() => join(api("POST /api/invitations/accept", { body: { token } }))}
        />
      ) : (
        <Form verb="Sign out" does={() => signOut(here())}>
          <Callout tone="warning">You are signed in as {me.email}. Sign out to accept it.</Callout>
        </Form>
      )}
    </Doorway>
  );
}

async function join(request: Promise<OrganizationView>): Promise<void> {
  await enter(`/orgs/${(await request).id}`);
}

function Newcomer({ token, invitation }: { token: string; invitation: InvitationPreview }) {
  function register(entries: Entries) {
    const body = { token, name: entries.text("name"), password: entries.exact("password") };
    return join(api("POST /api/invitations/register", { body }));
  }
  return (
    <>
      <Form verb="Create account and join" does={register}>
        <NameField />
        <NewPasswordField />
      </Form>
      <ProviderButtons
        org={invitation.org_id}
        invitation={token}
        next={`/orgs/${invitation.org_id}`}
      />
      <p class="aside">
        <a href={`/sign-in?next=/invitation#${token}`}>I have an account</a>
      </p>
    </>
  );
}
