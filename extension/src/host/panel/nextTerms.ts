import * as vscode from "vscode";
import type { TaskSummary } from "../../protocol.generated";
import type { Engine } from "../engine";
import type { ChosenTerms } from "../terms";
import type { Chosen, ComposerChoices } from "./choices";
import type { Message } from "./chat";

/** What a message from the view asks its task to run under. */
export class NextTerms {
  /** The composer's choices when the chat was opened, or its latest task begun here. */
  private before: ChosenTerms | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly choices: ComposerChoices,
  ) {}

  async mark(): Promise<void> {
    this.before = (await this.choices.resolve()).terms;
  }

  get isMarked(): boolean {
    return this.before !== undefined;
  }

  async latestIn(chat: string | undefined): Promise<TaskSummary | null> {
    if (chat === undefined) return null;
    return (await this.engine.call("task/list", { chat, limit: 1 })).tasks[0] ?? null;
  }

  async of({ readOnly, goesOn, followUp }: Message, chat: string | undefined) {
    const { terms: chosen } = await this.choices.resolve();
    // It joins a task that has its terms, so Full access and a key wait for the next.
    if (followUp === "steer") return { ...chosen, trusted: vscode.workspace.isTrusted };
    const shown = this.choices.modelOf(chosen);
    const terms = goesOn === "resume" ? this.changesIn(chosen, shown) : chosen;
    // Left open, the model of a follow-up or a plan would be that of the task before it.
    if (followUp ?? goesOn === "approve_plan") terms.model ??= shown;
    const isKept = goesOn === "resume" && !("model" in terms);
    const kept = isKept ? (await this.latestIn(chat))?.terms.model : undefined;
    const model = kept ?? shown;
    const key = this.choices.key.for(model);
    return {
      ...terms,
      ...this.choices.full.fields(readOnly ? "read-only" : chosen.access),
      worktree: this.choices.inWorktree,
      ...(key && { key, model }), // named, so that the key goes where it was meant to
    };
  }

  /** The engine has taken a message with these terms. */
  spend(chosen: Chosen): void {
    this.choices.full.withdraw();
    this.choices.key.forget();
    this.choices.inWorktree = false;
    this.choices.show(chosen);
  }

  /** A resumed task keeps what the user has not changed since. */
  private changesIn(chosen: ChosenTerms, shown: string): Partial<ChosenTerms> {
    const { model, base_url, effort, profile } = chosen;
    const before = this.before ?? chosen;
    if (profile !== before.profile) return { ...chosen, model: model ?? shown };
    const isSameModel = model === before.model && base_url === before.base_url;
    return {
      ...(!isSameModel && { model: model ?? shown, base_url }),
      ...(effort !== before.effort && { effort }),
    };
  }
}
