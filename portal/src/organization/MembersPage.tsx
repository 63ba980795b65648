import { api } from "../api/client";
import type { Me, MemberView } from "../api/generated";
import { type Org, refreshMe } from "../shell/session";
import { Button } from "../ui/buttons";
import { ask, confirmRemoval } from "../ui/dialogs";
import { type Entries, Select } from "../ui/forms";
import { Page, Section } from "../ui/layout";
import { Badge } from "../ui/notices";
import { PagedTable, usePaged } from "../ui/paging";
import { Named } from "../ui/Table";
import { When } from "../ui/When";
import { Invitations } from "./Invitations";
import { type Role, ROLE_WORDS, ROLES_EXPLAINED, rolesToGive } from "./roles";

export function MembersPage({ me, org }: { me: Me; org: Org }) {
  const members = usePaged((offset) => api("GET /api/orgs/{org}/members", { org: org.id, offset }));

  function changeRole({ id, name, role }: MemberView) {
    async function does(entries: Entries) {
      await api("PATCH /api/orgs/{org}/members/{user}", {
        org: org.id,
        user: id,
        body: { role: entries.text("role") as Role },
      });
      await Promise.all([members.reload(), refreshMe()]);
    }
    return ask(
      `Change the role of ${name}`,
      { verb: "Change role", does },
      <Select
        label="Role"
        name="role"
        initial={role}
        choices={rolesToGive(org)}
        hint={ROLES_EXPLAINED}
      />,
    );
  }

  const remove = ({ id, name }: MemberView) =>
    confirmRemoval(
      "Remove",
      name,
      `They lose access to ${org.name} at once, in their editors too.`,
      () =>
        api("DELETE /api/orgs/{org}/members/{user}", { org: org.id, user: id }).then(
          members.reload,
        ),
    );

  function actions(member: MemberView) {
    if (member.role === "owner" && org.role !== "owner") return null;
    return (
      <>
        <Button
          icon="edit"
          label={`Change the role of ${member.name}`}
          does={() => changeRole(member)}
        />
        {member.id !== me.id && (
          <Button icon="trash" label={`Remove ${member.name}`} does={() => remove(member)} />
        )}
      </>
    );
  }

  return (
    <Page title="Members" about={`Who is in ${org.name}.`}>
      <Section title="People">
        <PagedTable
          of={members}
          label="Members"
          keyOf={({ id }) => id}
          columns={{
            Name: ({ id, name, email }) => (
              <Named
                name={
                  <>
                    {name} {id === me.id && <Badge>You</Badge>}
                  </>
                }
              >
                {email}
              </Named>
            ),
            Role: ({ role }) => ROLE_WORDS[role],
            Joined: ({ joined_at }) => <When at={joined_at} day />,
          }}
          actions={org.isAdmin ? actions : undefined}
        />
      </Section>
      {org.isAdmin && <Invitations org={org} />}
    </Page>
  );
}
