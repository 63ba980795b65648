import type { FileTexts } from "../../protocol.generated";
import type { Engine } from "../engine";
import { inform } from "../notices";
import type { Previews } from "./previews";

/** Shows what a task changed as one multi-file diff. */
export async function reviewChanges(
  engine: Engine,
  previews: Previews,
  chat: string | undefined,
  task: string | undefined,
): Promise<void> {
  const diff = await engine.call("change/diff", { chat: chat ?? null, task: task ?? null });
  const files: FileTexts[] = [];
  while (files.length < diff.files.length) {
    const paths = diff.files.slice(files.length).map(({ absolute }) => absolute);
    const some = await engine.call("change/texts", { chat: diff.chat, task: diff.task, paths });
    files.push(...some.files);
  }
  const texts = files.filter(({ before, after }) => before !== null || after !== null);
  const shown = new Set(texts.map(({ path }) => path));
  const binary = diff.files.filter(({ absolute }) => !shown.has(absolute));
  const unseen = [...binary.map(({ path }) => path), ...diff.not_covered];
  if (texts.length) await previews.showAll("Handrail Changes", texts);
  if (unseen.length) {
    inform(`Changed, with no text to show: ${few(unseen)}.`);
  } else if (!texts.length) {
    inform("This chat has changed no file yet.");
  }
}

export async function reviewWorktree(
  engine: Engine,
  previews: Previews,
  chat: string,
): Promise<string> {
  const { version, files, not_shown } = await engine.call("worktree/texts", { chat });
  if (files.length) await previews.showAll("Handrail Changes", files);
  if (not_shown.length) inform(`Changed, and not shown: ${few(not_shown)}.`);
  return version;
}

function few(names: string[]): string {
  const listed = names.slice(0, 5).join(", ");
  return names.length > 5 ? `${listed} and ${names.length - 5} more` : listed;
}
