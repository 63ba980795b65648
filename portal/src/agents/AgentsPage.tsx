import type { ComponentChildren } from "preact";
import { api } from "../api/client";
import { useModels } from "../models/useModels";
import { navigate } from "../shell/router";
import type { Org } from "../shell/session";
import { Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import type { Entries } from "../ui/forms";
import { Icon } from "../ui/Icon";
import { Empty, Page, Section } from "../ui/layout";
import { Loaded } from "../ui/loading";
import { Badge } from "../ui/notices";
import { More, usePaged } from "../ui/paging";
import { AgentFields, agentFrom } from "./AgentFields";

export function AgentsPage({ org }: { org: Org }) {
  const agents = usePaged((offset) => api("GET /api/orgs/{org}/agents", { org: org.id, offset }));
  const models = useModels(org.id);

  async function create() {
    const does = (entries: Entries) =>
      api("POST /api/orgs/{org}/agents", { org: org.id, body: agentFrom(entries) });
    const made = await ask(
      "New agent",
      { verb: "Create agent", does },
      <AgentFields models={models.value ?? []} />,
    );
    if (made) navigate(`${org.path}/agents/${made.result.id}`);
  }

  const adding = org.isAdmin && !!models.value?.length && (
    <Button look="primary" icon="add" does={create}>
      New agent
    </Button>
  );
  return (
    <Page
      title="Agents"
      about="They run on the server. Chat with one here, or let it work in your editor."
      actions={!!agents.value?.items.length && adding}
    >
      <Loaded of={agents}>
        {({ items }) =>
          items.length ? (
            <ul class="cards">
              {items.map(({ id, name, model, instructions, editor_access }) => (
                <li key={id}>
                  <a class="card" href={`${org.path}/agents/${id}`}>
                    <div class="row">
                      <span class="tile">
                        <Icon name="agent" />
                      </span>
                      <div class="grow">
                        <h2 class="clipped">{name}</h2>
                        <p class="hint clipped">{model}</p>
                      </div>
                    </div>
                    <p class="excerpt quiet">{instructions.slice(0, 300) || "No instructions."}</p>
                    {editor_access && (
                      <p>
                        <Badge tone="good">Editor access</Badge>
                      </p>
                    )}
                  </a>
                </li>
              ))}
            </ul>
          ) : org.isAdmin ? (
            <Loaded of={models}>{() => <FirstSteps org={org} adding={adding} />}</Loaded>
          ) : (
            <div class="card">
              <Empty icon="agent" title="No agents yet">
                An admin of {org.name} can create one.
              </Empty>
            </div>
          )
        }
      </Loaded>
      <More of={agents} />
    </Page>
  );
}

/** `adding` is there as soon as a model is. */
function FirstSteps({ org, adding }: { org: Org; adding: ComponentChildren }) {
  return (
    <Section title="Get started" about="Three steps to a first answer.">
      <ol class="steps">
        <li>
          <span class="tile">
            {adding ? (
              <>
                <Icon name="check" />
                <span class="unseen">Done</span>
              </>
            ) : (
              1
            )}
          </span>
          <Step title="Enable a model">
            Add a provider with its key, which stays on the server.
          </Step>
          {!adding && (
            <a class="button primary" href={`${org.path}/models`}>
              Go to Models
            </a>
          )}
        </li>
        <li>
          <span class="tile">2</span>
          <Step title="Create an agent">Give it a name, a model and instructions.</Step>
          {adding}
        </li>
        <li>
          <span class="tile">3</span>
          <Step title="Send it a message">Then invite your team from Members.</Step>
        </li>
      </ol>
    </Section>
  );
}

function Step({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="grow">
      <strong>{title}</strong>
      <p class="hint">{children}</p>
    </div>
  );
}
