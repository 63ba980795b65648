import { api } from "../api/client";
import { useModels } from "../models/useModels";
import { navigate } from "../shell/router";
import { Button, Switch } from "../ui/buttons";
import { ask, confirmRemoval } from "../ui/dialogs";
import { type Entries, Form } from "../ui/forms";
import { Facts, Section } from "../ui/layout";
import { Loaded } from "../ui/loading";
import { announce } from "../ui/notices";
import { Abilities } from "./Abilities";
import { AgentFields, agentFrom } from "./AgentFields";
import type { AgentPlace } from "./AgentPage";

export function AgentSettings(place: AgentPlace) {
  const { org, agent, at, reload } = place;
  const models = useModels(org.id);

  async function save(entries: Entries) {
    await api("PATCH /api/orgs/{org}/agents/{agent}", { ...at, body: agentFrom(entries) });
    await reload();
    announce("Saved. It applies from the next message.");
  }

  const remove = () =>
    confirmRemoval(
      "Delete",
      agent.name,
      "Every member's chats with it go too, with its memory, skills, routines and files.",
      () => api("DELETE /api/orgs/{org}/agents/{agent}", at).then(() => navigate(org.path)),
    );

  return (
    <>
      <Section title="General">
        {org.isAdmin ? (
          <Loaded of={models}>
            {(enabled) => (
              <Form verb="Save" does={save}>
                <AgentFields agent={agent} models={enabled} />
              </Form>
            )}
          </Loaded>
        ) : (
          <>
            <Facts of={{ Model: agent.model }} />
            <p class="verbatim">{agent.instructions || "It has no instructions."}</p>
          </>
        )}
      </Section>
      <EditorAccess {...place} />
      <Abilities {...place} />
      {org.isAdmin && (
        <Section
          title="Delete"
          about="This cannot be undone."
          actions={
            <Button look="danger" does={remove}>
              Delete agent
            </Button>
          }
        />
      )}
    </>
  );
}

function EditorAccess({ org, agent, at, reload }: AgentPlace) {
  const turnOn = () =>
    ask(
      `Turn on Editor access for ${agent.name}?`,
      {
        verb: "Turn on",
        does: () =>
          api("PUT /api/orgs/{org}/agents/{agent}/editor-access", {
            ...at,
            body: { confirm: true },
          }),
      },
      <>
        <p>
          Members who select this agent in VS Code or the CLI let it read and search their open
          folder, and edit files and run commands there under their own approval rules.
        </p>
        <p>Anyone who can change its instructions, skills or integrations can steer that.</p>
      </>,
    );
  const turnOff = () => api("DELETE /api/orgs/{org}/agents/{agent}/editor-access", at);
  return (
    <Section title="In the editor">
      <Switch
        label="Editor access"
        hint={
          agent.editor_access
            ? `In VS Code, run “Handrail: Sign In” with ${location.origin}, then “Handrail: Select Agent”. In a terminal, use handrail login and handrail run --agent. Turning this off stops its work there at once.`
            : "Lets it work in a member's own folder, from VS Code or the CLI. An admin turns this on."
        }
        on={agent.editor_access}
        disabled={!org.isAdmin}
        turn={(on) => (on ? turnOn() : turnOff()).then(reload)}
      />
    </Section>
  );
}
