import type * as vscode from "vscode";
import type { Engine } from "../engine";
import type { Editing } from "../parts";
import { Actions } from "./actions";
import { Changes } from "./changes";
import { Chat } from "./chat";
import { ChatList } from "./chatList";
import { ComposerChoices } from "./choices";
import { Draft } from "./draft";
import { Feed } from "./feed";
import { Subagents } from "./subagents";
import { ChatView } from "./view";
import { Worktree } from "./worktree";

export type Pieces = ReturnType<typeof assemble>;

export function assemble(
  context: vscode.ExtensionContext,
  engine: Engine,
  log: vscode.LogOutputChannel,
  editing: Editing,
) {
  const view = new ChatView(context.extensionUri);
  const actions = new Actions(engine, view, log);
  const feed: Feed = new Feed(engine, remembered(context.workspaceState), {
    post: (message) => view.post(message),
    onGap: () => void actions.inTurn(() => feed.show(feed.chat)),
    onEditApproval: (chat, id) => void actions.quietly(() => editing.showApproval(chat, id)),
  });
  const draft = new Draft(engine, view, actions);
  const choices = new ComposerChoices(engine, view);
  const chat = new Chat(engine, editing, view, feed, draft, choices);
  const list = new ChatList(engine, view);
  const changes = new Changes(engine, view, feed);
  const subagents = new Subagents(engine, view, actions);
  const worktree = new Worktree(engine, editing, view, feed);
  return { view, actions, feed, draft, choices, chat, list, changes, subagents, worktree };
}

/** The id of the chat on show is all that the view remembers across a reload. */
function remembered(memory: vscode.Memento) {
  return {
    get chat() {
      return memory.get<string>("chat");
    },
    set chat(chat) {
      void memory.update("chat", chat);
    },
  };
}
