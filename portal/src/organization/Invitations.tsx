import { api } from "../api/client";
import type { InvitationView } from "../api/generated";
import type { Org } from "../shell/session";
import { Button, Copyable } from "../ui/buttons";
import { ask, confirmRemoval, inform } from "../ui/dialogs";
import { type Entries, Field, Select } from "../ui/forms";
import { Empty, Section } from "../ui/layout";
import { announce } from "../ui/notices";
import { PagedTable, usePaged } from "../ui/paging";
import { Named } from "../ui/Table";
import { When } from "../ui/When";
import { type Role, ROLE_WORDS, ROLES_EXPLAINED, rolesToGive } from "./roles";

export function Invitations({ org }: { org: Org }) {
  const open = usePaged((offset) =>
    api("GET /api/orgs/{org}/invitations", { org: org.id, offset }),
  );

  async function invite() {
    const made = await ask(
      `Invite someone to ${org.name}`,
      {
        verb: "Invite",
        does: (entries: Entries) =>
          api("POST /api/orgs/{org}/invitations", {
            org: org.id,
            body: { email: entries.text("email"), role: entries.text("role") as Role },
          }),
      },
      <>
        <Field label="Email" name="email" type="email" />
        <Select label="Role" name="role" choices={rolesToGive(org)} hint={ROLES_EXPLAINED} />
      </>,
    );
    if (!made) return;
    await open.reload();
    const { email, link } = made.result;
    if (!link) {
      announce(`An invitation is on its way to ${email}.`);
      return;
    }
    await inform(
      "Pass this link on",
      <>
        <p>
          It was not sent by email, so give it to {email} yourself. It works once, and is not shown
          again.
        </p>
        <Copyable name="invitation link" text={link} />
      </>,
    );
  }

  const withdraw = ({ id, email }: InvitationView) =>
    confirmRemoval("Withdraw", `the invitation of ${email}`, "Its link stops working.", () =>
      api("DELETE /api/orgs/{org}/invitations/{invitation}", { org: org.id, invitation: id }).then(
        open.reload,
      ),
    );

  return (
    <Section
      title="Invitations"
      actions={
        <Button look="primary" icon="add" does={invite}>
          Invite
        </Button>
      }
    >
      <PagedTable
        of={open}
        label="Invitations"
        keyOf={({ id }) => id}
        columns={{
          Email: ({ email }) => <Named name={email} />,
          Role: ({ role }) => ROLE_WORDS[role],
          Expires: ({ expires_at }) => <When at={expires_at} />,
        }}
        actions={(row) => (
          <Button
            icon="trash"
            label={`Withdraw the invitation of ${row.email}`}
            does={() => withdraw(row)}
          />
        )}
        empty={
          <Empty icon="mail" title="No open invitations">
            Invite your team to share models and agents.
          </Empty>
        }
      />
    </Section>
  );
}
