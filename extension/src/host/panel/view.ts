import * as vscode from "vscode";
import type { HostState, ToHost, ToWebview } from "../../messages";
import { loadPage } from "../webviewPage";

export const VIEW_ID = "handrail.chat";

/** The frame around the webview. A page that has just loaded says "ready" and is told all anew. */
export class ChatView implements vscode.WebviewViewProvider {
  private readonly messages = new vscode.EventEmitter<ToHost>();
  readonly onMessage = this.messages.event;
  private loaded = Promise.resolve();
  private view: vscode.WebviewView | undefined;

  constructor(private readonly extension: vscode.Uri) {}

  /** Whether the user has opened the view in this window. */
  get exists(): boolean {
    return this.view !== undefined;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const { webview } = view;
    this.view = view;
    view.onDidDispose(() => (this.view = undefined));
    this.loaded = new Promise((resolve) => {
      view.onDidDispose(() => resolve());
      webview.onDidReceiveMessage((message: ToHost) => {
        resolve();
        this.messages.fire(message);
      });
    });
    loadPage(webview, this.extension, "webview", "Handrail", { hasForms: false, hasImages: true });
  }

  post(message: ToWebview): void {
    void this.view?.webview.postMessage(message);
  }

  show(state: Partial<HostState>): void {
    this.post({ type: "state", state });
  }

  /** The number on the view's icon. */
  countWaiting(value: number): void {
    if (this.view) this.view.badge = { value, tooltip: `${value} waiting for you` };
  }

  /** Resolves once the page listens. */
  async reveal(): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW_ID}.focus`);
    await this.loaded;
    this.post({ type: "focus" });
  }
}
