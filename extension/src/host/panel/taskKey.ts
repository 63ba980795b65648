import * as vscode from "vscode";
import { providerOf } from "../../modelIds";
import { ProblemError } from "../problem";

/** A key for the next task alone. It lives in this process's memory, and the page never has it. */
export class TaskKey {
  private given: { key: string; provider: string } | undefined;

  get provider(): string | null {
    return this.given?.provider ?? null;
  }

  async request(model: string): Promise<void> {
    if (!model) throw new ProblemError("Choose a model first, so that the key has a provider.");
    const provider = providerOf(model);
    const typed = await vscode.window.showInputBox({
      title: `Key for ${provider}, for the next task only`,
      prompt: "It is not saved anywhere.",
      password: true,
      ignoreFocusOut: true,
    });
    if (typed?.trim()) this.given = { key: typed.trim(), provider };
  }

  forget(): void {
    this.given = undefined;
  }

  /** One provider's key must not reach another. */
  for(model: string): string | null {
    if (!this.given || this.given.provider === providerOf(model)) return this.given?.key ?? null;
    throw new ProblemError(
      `The key is for ${this.given.provider}, and the task would run on ${model}. ` +
        "Forget the key, or choose another model.",
    );
  }
}
