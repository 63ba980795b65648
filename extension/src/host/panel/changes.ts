import type { Reversal } from "../../messages";
import type { FileDiff, Hunk } from "../../protocol.generated";
import type { Engine } from "../engine";
import { confirm } from "../notices";
import { ProblemError } from "../problem";
import type { Feed } from "./feed";
import { openAt } from "./references";
import type { ChatView } from "./view";

/** A preview is for a glance. Review shows everything. */
const PREVIEW_CHARACTERS = 20_000;

interface Attempt {
  kind: Reversal;
  chat: string;
  /** Null takes back the last undo or rewind. */
  task: string | null;
}

/** What the edited-files cards ask for. */
export class Changes {
  private last: Attempt | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly view: ChatView,
    private readonly feed: Feed,
  ) {}

  async show(task: string): Promise<void> {
    const { files, not_covered } = await this.diff(task);
    this.view.post({ type: "changes", task, files: files.map(shortened), notCovered: not_covered });
  }

  async open(task: string, index: number): Promise<void> {
    const file = (await this.diff(task)).files[index];
    if (!file || file.kind === "deleted") {
      throw new ProblemError("The task deleted that file. Review shows what it held.");
    }
    await openAt(file.absolute, file.hunks[0]?.line ?? 1);
  }

  async reverse(kind: Reversal, task: string): Promise<void> {
    const chat = this.feed.requireChat();
    if (kind !== "rewind" || (await confirmRewind())) await this.attempt({ kind, chat, task });
  }

  async settle(how: "merge" | "takeBack" | "dismiss"): Promise<void> {
    const { last } = this;
    this.dismiss();
    if (last && how === "merge") await this.attempt(last, true);
    if (last && how === "takeBack") await this.attempt({ ...last, kind: "redo", task: null });
  }

  dismiss(): void {
    this.last = undefined;
    this.view.show({ reversed: null });
  }

  private async attempt(attempt: Attempt, merge = false): Promise<void> {
    const { kind, chat, task } = attempt;
    const outcome = await (kind === "redo"
      ? this.engine.mutate("change/redo", { chat, task, merge })
      : this.engine.mutate("change/undo", { chat, task, merge, rewind: kind === "rewind" }));
    this.last = attempt;
    this.view.show({ reversed: { kind, outcome } });
  }

  private diff(task: string) {
    return this.engine.call("change/diff", { chat: this.feed.requireChat(), task });
  }
}

function confirmRewind(): Promise<boolean> {
  const detail =
    "The changes of this task and of all later ones are undone, and the model forgets those " +
    "tasks. Your own edits stay.";
  const question = "Rewind chat and code to before this message?";
  return confirm(question, detail, "Rewind");
}

function shortened(file: FileDiff): FileDiff {
  let room = PREVIEW_CHARACTERS;
  const shorten = (hunk: Hunk): Hunk => {
    const cut = room > 0 ? `${hunk.diff.slice(0, room)}\n@@ Review shows the rest @@\n` : "";
    const diff = hunk.diff.length < room ? hunk.diff : cut;
    room -= hunk.diff.length;
    return { ...hunk, diff };
  };
  return { ...file, hunks: file.hunks.map(shorten) };
}
