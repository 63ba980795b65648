import { api } from "../api/client";
import type { CredentialView } from "../api/generated";
import type { Org } from "../shell/session";
import { Button, EditAndDelete } from "../ui/buttons";
import { ask, confirmRemoval } from "../ui/dialogs";
import { type Entries, Field, TextArea } from "../ui/forms";
import { Empty, Section } from "../ui/layout";
import { PagedTable, usePaged } from "../ui/paging";
import { Named } from "../ui/Table";
import { headersIn } from "./headers";

/** For admins. */
export function Credentials({ org: { id: org } }: { org: Org }) {
  const all = usePaged((offset) => api("GET /api/orgs/{org}/credentials", { org, offset }));

  function edit(old?: CredentialView) {
    async function does(entries: Entries) {
      const typed = entries.text("headers");
      const body = {
        name: entries.text("name"),
        url: entries.text("url"),
        headers: typed ? headersIn(typed) : null,
      };
      await (old
        ? api("PUT /api/orgs/{org}/credentials/{credential}", { org, credential: old.id, body })
        : api("POST /api/orgs/{org}/credentials", { org, body }));
      await all.reload();
    }
    return ask(
      old ? "Edit the credential" : "New credential",
      { verb: "Save", does },
      <>
        <Field
          label="Name"
          name="name"
          initial={old?.name}
          hint="Nodes find it by this name: letters, digits, - and _."
        />
        <Field
          label="Address"
          name="url"
          type="url"
          initial={old?.url}
          placeholder="https://api.example.com/v1"
          hint="The headers go to this address and those under it, and nowhere else."
        />
        <TextArea
          label="Headers"
          name="headers"
          code
          optional={Boolean(old)}
          rows={3}
          placeholder="Authorization: Bearer …"
          hint={
            old
              ? `Leave this empty to keep: ${old.header_names.join(", ")}.`
              : "One to a line. They are stored encrypted, and never shown again."
          }
        />
      </>,
    );
  }

  const remove = ({ id, name }: CredentialView) =>
    confirmRemoval("Delete", name, "Nodes that use it will fail.", () =>
      api("DELETE /api/orgs/{org}/credentials/{credential}", { org, credential: id }).then(
        all.reload,
      ),
    );

  return (
    <Section
      title="Credentials"
      about="Secret headers for HTTP and MCP nodes. Workflows, exports and run history hold only their names."
      actions={
        <Button icon="add" does={() => edit()}>
          New credential
        </Button>
      }
    >
      <PagedTable
        of={all}
        label="Credentials"
        keyOf={({ id }) => id}
        columns={{
          Credential: ({ name, url }) => <Named name={name}>{url}</Named>,
          Headers: ({ header_names }) => header_names.join(", "),
        }}
        actions={(row) => (
          <EditAndDelete name={row.name} edit={() => edit(row)} remove={() => remove(row)} />
        )}
        empty={
          <Empty icon="key" title="No credentials yet">
            Add one when a node calls a service that needs a token.
          </Empty>
        }
      />
    </Section>
  );
}
