import { count } from "@extension/words";
import { api } from "../api/client";
import type { IntegrationView } from "../api/generated";
import { headersIn } from "../credentials/headers";
import { Button, EditAndDelete } from "../ui/buttons";
import { ask, confirmRemoval } from "../ui/dialogs";
import { Check, type Entries, Field, TextArea } from "../ui/forms";
import { Empty, Section } from "../ui/layout";
import { announce } from "../ui/notices";
import { PagedTable, usePaged } from "../ui/paging";
import { Named } from "../ui/Table";
import type { AgentPlace } from "./AgentPage";

export function Integrations({ at }: AgentPlace) {
  const all = usePaged((offset) =>
    api("GET /api/orgs/{org}/agents/{agent}/integrations", { ...at, offset }),
  );

  function edit(old?: IntegrationView) {
    const stored = old?.header_names.join(", ");
    async function does(entries: Entries) {
      const typed = entries.text("headers");
      const keeps = stored && !typed && !entries.checked("forget");
      const body = {
        name: entries.text("name"),
        url: entries.text("url"),
        headers: keeps ? null : headersIn(typed),
      };
      await (old
        ? api("PUT /api/orgs/{org}/agents/{agent}/integrations/{integration}", {
            ...at,
            integration: old.id,
            body,
          })
        : api("POST /api/orgs/{org}/agents/{agent}/integrations", { ...at, body }));
      await all.reload();
    }
    return ask(
      old ? "Edit the integration" : "New integration",
      { verb: "Connect", does },
      <>
        <Field label="Name" name="name" initial={old?.name} />
        <Field
          label="Address"
          name="url"
          type="url"
          initial={old?.url}
          placeholder="https://example.com/mcp"
        />
        <TextArea
          label="Headers"
          name="headers"
          code
          optional
          rows={3}
          placeholder="Authorization: Bearer …"
          hint={
            stored
              ? `Leave this empty to keep: ${stored}.`
              : "One to a line. They are stored encrypted, and never shown again."
          }
        />
        {stored && <Check label="Forget the stored headers" name="forget" />}
      </>,
    );
  }

  async function refresh({ id }: IntegrationView) {
    const { tools, problem } = await api(
      "POST /api/orgs/{org}/agents/{agent}/integrations/{integration}/refresh",
      { ...at, integration: id },
    );
    await all.reload();
    if (problem) throw new Error(problem);
    announce(`It offers ${count(tools.length, "tool")}.`);
  }

  const remove = ({ id, name }: IntegrationView) =>
    confirmRemoval("Delete", name, "The agent loses its tools.", () =>
      api("DELETE /api/orgs/{org}/agents/{agent}/integrations/{integration}", {
        ...at,
        integration: id,
      }).then(all.reload),
    );

  return (
    <Section
      title="Integrations"
      about="MCP servers over HTTP. In any member's chat, the agent may call their tools without asking."
      actions={
        <Button icon="add" does={() => edit()}>
          New integration
        </Button>
      }
    >
      <PagedTable
        of={all}
        label="Integrations"
        keyOf={({ id }) => id}
        columns={{
          Server: ({ name, url }) => <Named name={name}>{url}</Named>,
          Tools: ({ tools, problem }) => (
            <>
              {tools.length > 0 && (
                <details>
                  <summary>{count(tools.length, "tool")}</summary>
                  <p class="hint">{tools.join(", ")}</p>
                </details>
              )}
              {problem ? <p class="caution">{problem}</p> : !tools.length && "None"}
            </>
          ),
        }}
        actions={(row) => (
          <>
            <Button label={`Refresh ${row.name}`} does={() => refresh(row)}>
              Refresh
            </Button>
            <EditAndDelete name={row.name} edit={() => edit(row)} remove={() => remove(row)} />
          </>
        )}
        empty={
          <Empty icon="plug" title="No integrations yet">
            Connect your issue tracker or your docs, for example.
          </Empty>
        }
      />
    </Section>
  );
}
