import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { ProblemError } from "../../problem";
import { registerCommands } from "../commands";

/** Questions as buttons in a reply. They never take the focus, so typing cannot answer one. */
export class Buttons implements vscode.Disposable {
  private readonly open = new Map<string, (title: string) => unknown>();
  private readonly command = registerCommands({
    pressChatButton: (question: string, title: string) => {
      const answer = this.open.get(question);
      if (!answer) throw new ProblemError("This question is no longer open. Nothing was done.");
      return answer(title);
    },
  });

  /**
   * The title that was pressed, or undefined if `token` withdraws the question first.
   * The buttons stay open after a press that `settles` turns down.
   */
  async offer(
    stream: vscode.ChatResponseStream,
    titles: string[],
    token: vscode.CancellationToken,
    settles: (title: string) => Promise<boolean> = () => Promise.resolve(true),
  ): Promise<string | undefined> {
    const question = randomUUID();
    for (const title of titles)
      stream.button({ title, command: "handrail.pressChatButton", arguments: [question, title] });
    const picked = await new Promise<string | undefined>((resolve) => {
      this.open.set(question, async (title) => (await settles(title)) && resolve(title));
      token.onCancellationRequested(() => resolve(undefined));
    });
    this.open.delete(question);
    return picked;
  }

  /** A button that still works after its reply has ended. */
  keep(stream: vscode.ChatResponseStream, title: string, action: () => unknown): void {
    const button = randomUUID();
    this.open.set(button, action);
    stream.button({ title, command: "handrail.pressChatButton", arguments: [button, title] });
  }

  dispose(): void {
    this.command.dispose();
  }
}
