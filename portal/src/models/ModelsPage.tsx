import { api } from "../api/client";
import type { Org } from "../shell/session";
import { Button } from "../ui/buttons";
import { Empty, Page } from "../ui/layout";
import { Loaded, useLoad } from "../ui/loading";
import { Callout } from "../ui/notices";
import { More, usePaged } from "../ui/paging";
import { Table } from "../ui/Table";
import { enableModel, MODEL_COLUMNS } from "./enabling";
import { Provider } from "./Provider";
import { addProvider } from "./providerForms";
import { useModels } from "./useModels";

const ABOUT = "Agents use these. Members also find them in their editor's model picker.";

export function ModelsPage({ org }: { org: Org }) {
  return org.isAdmin ? <Providers org={org} /> : <Available org={org} />;
}

function Available({ org }: { org: Org }) {
  const empty = (
    <Empty icon="models" title="No models yet">
      An admin of {org.name} can enable some.
    </Empty>
  );
  return (
    <Page title="Models" about={ABOUT}>
      <div class="card">
        <Loaded of={useModels(org.id)}>
          {(models) => (
            <Table
              label="Models"
              rows={models}
              keyOf={({ id }) => id}
              columns={MODEL_COLUMNS}
              empty={empty}
            />
          )}
        </Loaded>
      </div>
    </Page>
  );
}

function Providers({ org }: { org: Org }) {
  const providers = usePaged((offset) =>
    api("GET /api/orgs/{org}/providers", { org: org.id, offset }),
  );
  const needsAgent = useLoad(async () => {
    const first = { org: org.id, limit: 1 };
    const [models, agents] = await Promise.all([
      api("GET /api/orgs/{org}/models", first),
      api("GET /api/orgs/{org}/agents", first),
    ]);
    return models.items.length > 0 && !agents.items.length;
  }, [providers.value]);

  async function add() {
    const added = await addProvider(org.id);
    if (!added) return;
    await providers.reload();
    if (await enableModel(org.id, added.result.name)) await providers.reload();
  }

  return (
    <Page
      title="Models"
      about={ABOUT}
      actions={
        <Button look="primary" icon="add" does={add}>
          Add a provider
        </Button>
      }
    >
      {needsAgent.value && (
        <Callout tone="good">
          <span class="grow">A model is enabled.</span>
          <a href={org.path}>Next: create an agent</a>
        </Callout>
      )}
      <Loaded of={providers}>
        {({ items }) =>
          items.length ? (
            items.map((provider) => (
              <Provider
                key={provider.name}
                org={org.id}
                provider={provider}
                reload={providers.reload}
              />
            ))
          ) : (
            <div class="card">
              <Empty icon="models" title="No providers yet">
                Add one with its API key. The key stays on this server, encrypted, and members never
                see it.
              </Empty>
            </div>
          )
        }
      </Loaded>
      <More of={providers} />
    </Page>
  );
}
