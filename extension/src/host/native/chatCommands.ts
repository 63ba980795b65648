import * as vscode from "vscode";
import type { ChatSummary } from "../../protocol.generated";
import type { Engine } from "../engine";
import { withoutIcons } from "../notices";
import type { Editing, Panel } from "../parts";
import { registerCommands } from "./commands";
import { exportChat } from "./exportChat";

export function registerChatCommands(
  engine: Engine,
  panel: Panel,
  editing: Editing,
): vscode.Disposable {
  return registerCommands({
    openChat: () => panel.reveal(),
    newChat: () => panel.open(undefined),
    async switchChat() {
      const { chats } = await engine.call("chat/list", {});
      const picked = await vscode.window.showQuickPick(chats.map(asChoice), {
        placeHolder: chats.length ? "Switch to a chat" : "This workspace has no chats yet",
      });
      if (picked) await panel.open(picked.id);
    },
    showChat: (chat: string) => panel.open(chat),
    stop: () => panel.stop(),
    pause: () => panel.control("pause"),
    resume: () => panel.control("resume"),
    takeControl: () => panel.control("takeControl"),
    compact: () => panel.control("compact"),
    resetMemory: () => panel.control("resetMemory"),
    exportChat: () => exportChat(engine, panel.chat),
    useKeyOnce: () => panel.askForKey(),
    reviewChanges: () => editing.review(panel.chat),
    reviewTask: (chat: string, task: string) => editing.review(chat, task),
    watchCommand: () => editing.watch(panel.chat),
  });
}

function asChoice({ id, title, status, updated }: ChatSummary) {
  return {
    id,
    label: withoutIcons(title),
    description: `${status} · ${new Date(updated * 1000).toLocaleString()}`,
  };
}
