import { count } from "../../../words";
import type { Engine } from "../../engine";
import { confirm } from "../../notices";
import type { Section } from "../section";

export const privacy: Section = async function* ({ engine }) {
  yield {
    type: "text",
    text:
      "Handrail has no telemetry. Your messages, their context and what a task reads go to the " +
      "model you chose, with recognised secrets masked.",
  };
  const { exclude } = await engine.call("settings/read", {});
  yield {
    type: "form",
    label: "Save exclusions",
    fields: [
      {
        name: "exclude",
        label: "Files that the model must not see",
        detail:
          "One gitignore pattern a line, for every workspace. These add to the built-in " +
          "exclusions, such as .env, and to a repository's .handrailignore.",
        value: exclude.join("\n"),
      },
    ],
    async act(values) {
      await engine.mutate("settings/save", { exclude: values.exclude?.split(/\r?\n/) });
      return "Saved. They apply from the next message on.";
    },
  };
  const { total } = await engine.call("chat/list", { limit: 1 });
  const { state_folder } = await engine.status();
  yield { type: "heading", text: "History" };
  yield {
    type: "row",
    label: "This workspace",
    detail: `${count(total, "chat")}, kept in ${state_folder}`,
    buttons: total ? [{ label: "Delete All", act: () => deleteChats(engine, total) }] : [],
  };
};

async function deleteChats(engine: Engine, limit: number): Promise<string | undefined> {
  const { chats } = await engine.call("chat/list", { limit });
  const detail = "Your files stay as they are, and their changes can no longer be undone.";
  if (!(await confirm("Delete all chats in this workspace?", detail, "Delete"))) return undefined;
  const idle = chats.filter(({ status }) => status !== "running" && status !== "waiting");
  const [chat, ...others] = idle.map(({ id }) => id);
  if (chat) await engine.mutate("chat/delete", { chat, others });
  return idle.length < chats.length
    ? "Deleted all but the chats that are at work. Stop those first."
    : "The chats are deleted.";
}
