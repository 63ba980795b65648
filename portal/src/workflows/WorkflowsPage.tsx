import type { ComponentChildren } from "preact";
import { api, Refusal } from "../api/client";
import { Credentials } from "../credentials/Credentials";
import { navigate } from "../shell/router";
import type { Org } from "../shell/session";
import { Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { type Entries, Field } from "../ui/forms";
import { Icon } from "../ui/Icon";
import { Empty, Page, Section } from "../ui/layout";
import { Loaded, useLoad } from "../ui/loading";
import { Badge } from "../ui/notices";
import { More, usePaged } from "../ui/paging";
import { When } from "../ui/When";
import { documentOf } from "./draft";
import { importFile } from "./files";
import type { WorkflowDocument } from "./graph";
import { keep, unsaved } from "./unsaved";

const BLANK: WorkflowDocument = {
  name: "",
  graph: {
    timeout_seconds: 300,
    nodes: [
      { id: "trigger", type: "webhook_input", name: "Trigger", position: { x: 0, y: 0 } },
      { id: "output", type: "output", name: "Output", position: { x: 260, y: 0 } },
    ],
    edges: [{ source: "trigger", target: "output" }],
  },
};

export function WorkflowsPage({ org }: { org: Org }) {
  const all = usePaged((offset) => api("GET /api/orgs/{org}/workflows", { org: org.id, offset }));
  const drafts = unsaved.use();
  // Also those of a workflow that somebody has deleted, or nothing would lead to them.
  const unlisted = Object.entries(drafts).filter(
    ([id, one]) => one.org === org.id && !all.value?.items.some((item) => item.id === id),
  );

  async function startFromFile() {
    const document = await importFile(org.id);
    if (document) await start(org, document);
  }

  return (
    <Page
      title="Workflows"
      about="Draw how the agent reasons. Use it in your editor, or call it by webhook."
      actions={
        org.isAdmin && (
          <div class="actions">
            <Button icon="upload" does={startFromFile}>
              Import
            </Button>
            <Button look="primary" icon="add" does={() => start(org, BLANK)}>
              New workflow
            </Button>
          </div>
        )
      }
    >
      <Loaded of={all}>
        {({ items }) =>
          items.length + unlisted.length ? (
            <ul class="cards">
              {unlisted.map(([id, { document, base }]) => (
                <Card
                  key={id}
                  to={`${org.path}/workflows/${id}`}
                  of={document}
                  line={base ? `Changes to version ${base}` : "Never saved"}
                >
                  <Badge tone="warning">Unsaved changes</Badge>
                </Card>
              ))}
              {items.map(({ id, version, updated, webhook_path, ...named }) => (
                <Card
                  key={id}
                  to={`${org.path}/workflows/${id}`}
                  of={named}
                  line={
                    <>
                      Version {version} · <When at={updated} day />
                    </>
                  }
                >
                  {webhook_path && <code class="hint clipped">{webhook_path}</code>}
                  {drafts[id] && <Badge tone="warning">Unsaved changes</Badge>}
                </Card>
              ))}
            </ul>
          ) : (
            <div class="card">
              <Empty icon="workflow" title="No workflows yet">
                {org.isAdmin
                  ? "Begin with a template. It works at once, before you choose a model."
                  : `An admin of ${org.name} can create one.`}
              </Empty>
            </div>
          )
        }
      </Loaded>
      <More of={all} />
      {org.isAdmin && <Templates org={org} />}
      {org.isAdmin && <Credentials org={org} />}
    </Page>
  );
}

function Card(props: {
  to: string;
  of: { name: string; description?: string };
  line: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <li>
      <a class="card" href={props.to}>
        <div class="row">
          <span class="tile">
            <Icon name="workflow" />
          </span>
          <div class="grow">
            <h2>{props.of.name}</h2>
            <p class="hint clipped">{props.line}</p>
          </div>
        </div>
        <p class="excerpt quiet">{props.of.description || "No description."}</p>
        <p class="row wrap">{props.children}</p>
      </a>
    </li>
  );
}

function Templates({ org }: { org: Org }) {
  const templates = useLoad(() => api("GET /api/workflow-templates"));
  return (
    <Section title="Templates" about="Each makes a workflow of your own, to change as you like.">
      <Loaded of={templates}>
        {(all) => (
          <ul class="steps">
            {all.map((template) => (
              <li key={template.id}>
                <div class="grow">
                  <strong>{template.name}</strong>
                  <p class="hint">{template.description}</p>
                </div>
                <Button
                  label={`Use ${template.name}`}
                  does={() => start(org, documentOf(template))}
                >
                  Use
                </Button>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

/** One that the server refuses opens unsaved, so that it can be corrected on the canvas. */
async function start(org: Org, from: WorkflowDocument) {
  async function does(entries: Entries) {
    const document = { ...from, name: entries.text("name") };
    try {
      return (await api("POST /api/orgs/{org}/workflows", { org: org.id, body: document })).id;
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 422)) throw error;
      const id = `new-${Date.now()}`;
      keep(id, { org: org.id, base: 0, document });
      return id;
    }
  }
  const name = <Field label="Name" name="name" initial={from.name} />;
  const made = await ask("New workflow", { verb: "Create workflow", does }, name);
  if (made) navigate(`${org.path}/workflows/${made.result}`);
}
