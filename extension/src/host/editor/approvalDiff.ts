// The native diff of an edit that awaits approval.

import { basename } from "node:path";
import * as vscode from "vscode";
import type { ChatEvent, FileTexts } from "../../protocol.generated";
import type { Engine } from "../engine";
import type { Previews } from "./previews";
import { tabsOf } from "./tabs";

interface Shown {
  chat: string;
  id: number;
  path: string;
  sides: [before: vscode.Uri, after: vscode.Uri];
}

export class ApprovalDiff implements vscode.Disposable {
  private shown: Shown | undefined;
  private turn = Promise.resolve();
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly engine: Engine,
    private readonly previews: Previews,
  ) {
    this.listeners = vscode.Disposable.from(
      engine.onEvent((event) => {
        if (mayEndApproval(event)) void this.inTurn(() => this.closeIfAnswered());
      }),
      // A chat that is no longer on show sends no events, only this.
      engine.onChatChanged(() => void this.inTurn(() => this.closeIfAnswered())),
      engine.onLost(() => void this.inTurn(() => this.close())),
    );
  }

  show(chat: string, id: number, fileOfPatch?: string): Promise<void> {
    return this.inTurn(async () => {
      const texts = await this.texts(chat, id, fileOfPatch);
      if (!texts) return;
      const { path } = texts;
      if (this.shown?.chat !== chat || this.shown.id !== id || this.shown.path !== path)
        await this.close();
      const side = (text: string | null) => this.previews.add(path, text ?? "");
      this.shown ??= { chat, id, path, sides: [side(texts.before), side(texts.after)] };
      const kind = texts.before === null ? "File" : texts.after === null ? "Deletion" : "Edit";
      const title = `${basename(path)} (Proposed ${kind})`;
      // As a preview it would replace the user's own preview tab.
      const options = { preserveFocus: true, preview: false, viewColumn: columnForDiff() };
      await vscode.commands.executeCommand("vscode.diff", ...this.shown.sides, title, options);
    });
  }

  dispose(): void {
    this.listeners.dispose();
  }

  /** An answer can come while its diff is still opening. */
  private inTurn(step: () => Promise<void>): Promise<void> {
    const done = this.turn.then(step);
    this.turn = done.catch(() => undefined);
    return done;
  }

  /** Undefined if the approval has been answered, or is not for an edit. */
  private async texts(chat: string, id: number, path?: string): Promise<FileTexts | undefined> {
    if (!this.engine.connected) return undefined;
    return this.engine.call("approval/texts", { chat, id, path }).catch(() => undefined);
  }

  private async closeIfAnswered(): Promise<void> {
    if (this.shown && !(await this.texts(this.shown.chat, this.shown.id))) await this.close();
  }

  private async close(): Promise<void> {
    if (!this.shown) return;
    const { sides } = this.shown;
    this.shown = undefined;
    await vscode.window.tabGroups.close(tabsOf(sides[1]), true);
    sides.forEach((side) => this.previews.remove(side));
  }
}

function mayEndApproval(event: ChatEvent): boolean {
  return event.type === "gap" || (event.type === "upsert" && event.item.type === "approval");
}

/** Over the editor in which the user may be typing, the diff would swallow their keys. */
function columnForDiff(): vscode.ViewColumn {
  const { activeTab } = vscode.window.tabGroups.activeTabGroup;
  return activeTab ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
}
