// An editor tab of sections, each made of blocks. The settings and the inspectors are such pages.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Block, FromPage, Outcome, ToPage, Values } from "../pageMessages";
import { remedyButtons } from "./native/commands";
import { describe } from "./problem";
import { loadPage } from "./webviewPage";

/** One that changes something says so in text, which the page shows. */
export type Act = (values: Values) => unknown;

type Asked = Extract<FromPage, { type: "act" }>;

export interface Kind<Name extends string> {
  viewType: string;
  title: string;
  /** Each begins with its label. */
  sections: Record<Name, [string, ...unknown[]]>;
  isWide: boolean;
  keepsHiddenContent: boolean;
}

export abstract class TabbedPage<Name extends string> implements vscode.Disposable {
  protected tab: vscode.WebviewPanel | undefined;
  protected scene = 0;
  private drawings = 0;
  private ended = 0;
  /** Older ids stay valid, since a click can cross a redrawing. Each means what it meant then. */
  private readonly offered = new Map<string, (asked: Asked) => unknown>();

  constructor(
    private readonly extension: vscode.Uri,
    private readonly kind: Kind<Name>,
    protected shown: Name,
    private readonly onChange: () => void,
  ) {}

  /** The view's title bar passes its own argument, which names no section. */
  open(section: unknown): void {
    this.tab?.reveal();
    this.tab ??= this.createTab();
    if (typeof section === "string" && Object.hasOwn(this.kind.sections, section))
      this.turn(section as Name);
  }

  refresh(): void {
    if (this.tab?.visible) void this.draw();
  }

  dispose(): void {
    this.tab?.dispose();
  }

  protected abstract blocks(): AsyncIterable<Block<Act>>;

  protected turn(section: Name): void {
    this.shown = section;
    this.start();
  }

  protected forget(): void {
    this.offered.clear();
    this.drawings++;
  }

  protected say(outcome: Outcome | undefined): void {
    this.post({ type: "outcome", outcome });
  }

  private createTab(): vscode.WebviewPanel {
    const { viewType, title, keepsHiddenContent } = this.kind;
    const tab = vscode.window.createWebviewPanel(viewType, title, vscode.ViewColumn.Active, {
      retainContextWhenHidden: keepsHiddenContent,
    });
    tab.webview.onDidReceiveMessage((message: FromPage) => {
      if (message.type === "ready") {
        this.ended = 0; // a page that is loaded anew counts its acts anew
        this.start();
      } else this.offered.get(message.id)?.(message);
    });
    tab.onDidChangeViewState(() => {
      if (keepsHiddenContent) this.refresh();
      else if (!tab.visible) this.forget(); // it is loaded anew when it is shown
    });
    tab.onDidDispose(() => {
      this.tab = undefined;
      this.forget();
    });
    loadPage(tab.webview, this.extension, "page", title);
    return tab;
  }

  private start(): void {
    this.say(undefined);
    this.postSection(undefined, this.scene, this.ended);
    this.refresh();
  }

  private async draw(): Promise<void> {
    const [drawing, scene, ended] = [++this.drawings, this.scene, this.ended];
    const blocks: Block<Act>[] = [];
    try {
      for await (const block of this.blocks()) blocks.push(block);
    } catch (error) {
      const { text, remedies } = describe(error);
      const buttons = remedyButtons(remedies).map(({ title, command }) => ({
        label: title,
        act: () => vscode.commands.executeCommand(command),
      }));
      buttons.unshift({ label: "Try Again", act: () => Promise.resolve() });
      blocks.unshift({ type: "row", label: "Needs attention", detail: text, buttons });
    }
    if (drawing === this.drawings)
      this.postSection(this.withIds(blocks) as Block<string>[], scene, ended);
  }

  private async perform(act: Act, { values, number }: Asked): Promise<void> {
    let outcome: Outcome | undefined;
    this.say(outcome);
    try {
      const said = await act(values);
      if (typeof said === "string") outcome = { text: said, failed: false };
    } catch (error) {
      outcome = { text: describe(error).text, failed: true };
    }
    this.ended = Math.max(this.ended, number);
    this.say(outcome);
    this.refresh();
    if (outcome && !outcome.failed) this.onChange();
  }

  /** Replaces every act in it, at any depth. */
  private withIds(part: unknown): unknown {
    if (typeof part === "function") return this.offer((asked) => this.perform(part as Act, asked));
    if (Array.isArray(part)) return part.map((each) => this.withIds(each));
    if (typeof part !== "object" || part === null) return part;
    return Object.fromEntries(Object.entries(part).map(([key, each]) => [key, this.withIds(each)]));
  }

  private offer(action: (asked: Asked) => unknown): string {
    const id = randomUUID();
    this.offered.set(id, action);
    return id;
  }

  private postSection(blocks: Block<string>[] | undefined, scene: number, ended: number): void {
    const { sections, isWide } = this.kind;
    const tabs = Object.entries<[string, ...unknown[]]>(sections).map(([name, [label]]) => ({
      label,
      act: this.offer(() => this.turn(name as Name)),
    }));
    this.post({
      type: "section",
      tabs,
      title: sections[this.shown][0],
      blocks,
      scene,
      isWide,
      ended,
    });
  }

  private post(message: ToPage): void {
    if (this.kind.keepsHiddenContent || this.tab?.visible)
      void this.tab?.webview.postMessage(message);
  }
}
