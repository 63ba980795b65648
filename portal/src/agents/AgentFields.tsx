import type { AgentView, ModelView } from "../api/generated";
import { type Choices, type Entries, Field, Select, TextArea } from "../ui/forms";

export function AgentFields({ agent, models }: { agent?: AgentView; models: ModelView[] }) {
  const choices: Choices = models.map(({ id }) => [id, id]);
  if (agent && !models.some(({ id }) => id === agent.model))
    choices.unshift([agent.model, `${agent.model} (not enabled)`]);
  return (
    <>
      <div class="pair">
        <Field label="Name" name="name" initial={agent?.name} />
        <Select label="Model" name="model" initial={agent?.model} choices={choices} />
      </div>
      <TextArea
        label="Instructions"
        name="instructions"
        optional
        rows={7}
        initial={agent?.instructions}
        hint="What it is for and how it should work. Every member can read them."
      />
    </>
  );
}

export function agentFrom(entries: Entries) {
  return {
    name: entries.text("name"),
    model: entries.text("model"),
    instructions: entries.exact("instructions"),
  };
}
