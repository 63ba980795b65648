import { api } from "../api/client";
import type { ModelView, ProviderView } from "../api/generated";
import { Button, EditAndDelete } from "../ui/buttons";
import { confirmRemoval } from "../ui/dialogs";
import { Section } from "../ui/layout";
import { Callout } from "../ui/notices";
import { PagedTable, usePaged } from "../ui/paging";
import { enableModel, MODEL_COLUMNS } from "./enabling";
import { editProvider, KINDS } from "./providerForms";

export function Provider({
  org,
  provider,
  reload,
}: {
  org: string;
  provider: ProviderView;
  reload: () => Promise<void>;
}) {
  const { name, kind, base_url, has_key, enabled } = provider;
  const at = { org, provider: name };
  const models = usePaged(
    (offset) => api("GET /api/orgs/{org}/providers/{provider}/models", { ...at, offset }),
    [provider],
  );

  const remove = () =>
    confirmRemoval(
      "Delete",
      name,
      "Its key is erased, and agents that use its models stop working.",
      () => api("DELETE /api/orgs/{org}/providers/{provider}", at).then(reload),
    );
  const disable = (model: ModelView) =>
    confirmRemoval("Delete", model.id, "Members and agents can no longer use it.", () =>
      api("DELETE /api/orgs/{org}/providers/{provider}/models", { ...at, name: model.name }).then(
        reload,
      ),
    );

  return (
    <Section
      title={name}
      about={`${KINDS[kind]} · ${base_url} · ${has_key ? "key stored" : "no key"}`}
      actions={
        <>
          <Button icon="add" does={() => enableModel(org, name).then(reload)}>
            Enable a model
          </Button>
          <EditAndDelete
            name={name}
            edit={() => editProvider(org, provider).then(reload)}
            remove={remove}
          />
        </>
      }
    >
      {!enabled && (
        <Callout tone="warning">This provider is turned off, so nobody can use its models.</Callout>
      )}
      <PagedTable
        of={models}
        label={`Models of ${name}`}
        keyOf={({ id }) => id}
        columns={MODEL_COLUMNS}
        actions={(model) => (
          <EditAndDelete
            name={model.id}
            edit={() => enableModel(org, name, model).then(reload)}
            remove={() => disable(model)}
          />
        )}
        empty={<p class="quiet">None of its models is enabled yet.</p>}
      />
    </Section>
  );
}
