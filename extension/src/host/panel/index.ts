import { basename } from "node:path";
import * as vscode from "vscode";
import type { Handlers, Remedy } from "../../messages";
import type { Engine } from "../engine";
import type { Editing, Panel } from "../parts";
import { chatHandlers } from "./chatHandlers";
import { composerHandlers } from "./composerHandlers";
import { controlHandlers } from "./controlHandlers";
import { assemble } from "./pieces";
import { VIEW_ID } from "./view";

export function createPanel(
  context: vscode.ExtensionContext,
  engine: Engine,
  log: vscode.LogOutputChannel,
  editing: Editing,
): Panel {
  const { commands, window, workspace } = vscode;
  const pieces = assemble(context, engine, log, editing);
  const { view, actions, feed, draft, choices, chat, list, changes, subagents } = pieces;
  const showChats = () => void actions.quietly(() => list.show());

  async function load(id: string | undefined): Promise<void> {
    const isAnother = id !== feed.chat;
    if (isAnother) {
      list.query = "";
      changes.dismiss();
    }
    await chat.show(id);
    showChats();
    await choices.load();
    if (isAnother || !chat.terms.isMarked) await chat.terms.mark();
  }

  function refresh(): void {
    view.show({ trusted: workspace.isTrusted });
    void actions.inTurn(() => load(feed.chat)).then(() => handlers.listModels({}));
  }

  function showActiveFile(): void {
    if (view.exists) view.show({ activeFile: basename(editing.context().active_file ?? "") });
  }

  async function revealAnd(action: () => Promise<void>): Promise<void> {
    await view.reveal();
    await actions.inTurn(action);
  }

  const remedies: Record<Remedy, () => unknown> = {
    retry: refresh,
    install: () => commands.executeCommand("handrail.installEngine"),
    models: () => commands.executeCommand("handrail.openSettings", "models"),
    settings: () => commands.executeCommand("handrail.openSettings"),
    log: () => log.show(),
    openFolder: () => commands.executeCommand("vscode.openFolder"),
    newChat: () => revealAnd(() => load(undefined)),
  };
  const handlers: Handlers = {
    ...chatHandlers(engine, editing, pieces),
    ...composerHandlers(engine, editing, pieces),
    ...controlHandlers(engine, editing, pieces),
    ready() {
      subagents.closeAll();
      list.query = "";
      draft.showAgain();
      chat.showReview();
      showActiveFile();
      refresh();
    },
    remedy: ({ remedy }) => remedies[remedy](),
    trust: () => commands.executeCommand("workbench.trust.manage"),
    openChat: ({ chat }) => revealAnd(() => load(chat ?? undefined)),
  };

  context.subscriptions.push(
    view.onMessage((message) => handlers[message.type](message as never)),
    // A hidden page is kept, so that its scroll position and open accordions are too.
    window.registerWebviewViewProvider(VIEW_ID, view, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    window.onDidChangeActiveTextEditor(showActiveFile),
    engine.onEvent((event) => feed.receive(event)),
    engine.onEvent((event) => subagents.receive(event)),
    engine.onChatChanged((id) => id === feed.chat && actions.quietly(() => chat.showTerms())),
    engine.onChatGone((id) => id === feed.chat && actions.inTurn(() => load(undefined))),
    engine.onChatChanged(showChats),
    engine.onConnectionChanged(showChats),
    engine.onLost((cause) => {
      feed.flush();
      actions.report(cause);
    }),
  );

  return {
    get chat() {
      return feed.chat;
    },
    reveal: () => view.reveal(),
    open: (id) => revealAnd(() => load(id)),
    attach: (attachment) =>
      revealAnd(async () => {
        await draft.follow(feed.chat);
        await draft.attach(attachment);
      }),
    pin: (path) => revealAnd(() => choices.pin(path)),
    ask: (prompt, attachments, readOnly) =>
      revealAnd(async () => {
        choices.full.withdraw(); // it was confirmed for the message in the composer
        choices.inWorktree = false;
        await load(undefined).catch(async (error: unknown) => {
          await draft.keep(prompt, attachments);
          throw error;
        });
        await chat.send({ prompt, attachments, readOnly });
      }),
    stop: () => void handlers.stop({}),
    async control(act) {
      await view.reveal();
      await handlers[act]({});
    },
    async askForKey() {
      await revealAnd(() => choices.load());
      await handlers.taskKey({ on: true });
    },
    refresh() {
      if (view.exists) refresh();
    },
  };
}
