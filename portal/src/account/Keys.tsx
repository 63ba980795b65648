import { api } from "../api/client";
import type { KeyView } from "../api/generated";
import { Button, Copyable } from "../ui/buttons";
import { ask, confirmRemoval, inform } from "../ui/dialogs";
import { type Entries, Field } from "../ui/forms";
import { Empty, Section } from "../ui/layout";
import { PagedTable, usePaged } from "../ui/paging";
import { Named } from "../ui/Table";
import { When } from "../ui/When";

export function Keys() {
  const keys = usePaged((offset) => api("GET /api/me/keys", { offset }));

  async function create() {
    const does = (entries: Entries) =>
      api("POST /api/me/keys", { body: { name: entries.text("name") } });
    const name = (
      <Field label="Name" name="name" hint="Where you will use it, such as a build machine." />
    );
    const made = await ask("New API key", { verb: "Create key", does }, name);
    if (!made) return;
    void keys.reload();
    await inform(
      "Copy your key now",
      <>
        <p>It is not shown again. Whoever has it can act as you.</p>
        <Copyable name="API key" text={made.result.key} />
        <p class="hint">
          On a machine without a browser, give it to{" "}
          <code>handrail login {location.origin} --key-stdin</code>.
        </p>
      </>,
    );
  }

  const revoke = ({ id, name }: KeyView) =>
    confirmRemoval("Revoke", name, "Whatever uses it is signed out at once.", () =>
      api("DELETE /api/me/keys/{key}", { key: id }).then(keys.reload),
    );

  return (
    <Section
      title="Devices and API keys"
      about="Each editor or terminal that you sign in gets a key of its own."
      actions={
        <>
          <a class="button" href="/device">
            Enter a device code
          </a>
          <Button icon="add" does={create}>
            New API key
          </Button>
        </>
      }
    >
      <PagedTable
        of={keys}
        label="Devices and API keys"
        keyOf={({ id }) => id}
        columns={{
          Name: ({ name, hint }) => <Named name={name}>Ends in {hint}</Named>,
          Created: ({ created_at }) => <When at={created_at} day />,
          "Last used": ({ used_at }) => <When at={used_at} />,
        }}
        actions={(key) => (
          <Button look="danger" label={`Revoke ${key.name}`} does={() => revoke(key)}>
            Revoke
          </Button>
        )}
        empty={
          <Empty icon="device" title="No device is signed in">
            In VS Code, run “Handrail: Sign In”. In a terminal, run this:
          </Empty>
        }
      />
      {keys.value?.items.length === 0 && (
        <Copyable name="command" text={`handrail login ${location.origin}`} />
      )}
    </Section>
  );
}
