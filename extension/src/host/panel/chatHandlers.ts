// What the page asks for on the home and in a chat.

import * as vscode from "vscode";
import type { CodeBlock, Handlers } from "../../messages";
import type { Engine } from "../engine";
import type { Editing } from "../parts";
import { saveAttachment } from "../workflows/attachments";
import { codeIn, insertAtCursor } from "./code";
import type { Pieces } from "./pieces";
import { openReference } from "./references";

export function chatHandlers(engine: Engine, editing: Editing, pieces: Pieces) {
  const { actions, feed, draft, chat, list, changes } = pieces;
  const code = async (block: CodeBlock) => codeIn(await feed.answer(block.item), block);

  return {
    searchChats({ query }) {
      list.query = query;
      return actions.quietly(() => list.show());
    },
    renameChat: ({ chat, title }) =>
      actions.atOnce(() => engine.mutate("chat/rename", { chat, title })),
    deleteChat: ({ chat }) => actions.atOnce(() => list.delete(chat)),
    earlier: ({ before }) => actions.inTurn(() => feed.showEarlier(before)),

    send: ({ prompt, followUp }) =>
      actions.inTurn(() => {
        changes.dismiss();
        return chat.send({ prompt, followUp, attachments: draft.attachments, isDraft: true });
      }),
    reviewed: ({ send }) => actions.inTurn(() => chat.endReview(send)),
    showApproval: ({ id }) => actions.atOnce(() => editing.showApproval(feed.requireChat(), id)),
    showPatched: ({ id, file }) =>
      actions.atOnce(async () => {
        const { proposal } = await feed.item(id, "approval");
        await editing.showApproval(feed.requireChat(), id, proposal?.files[file]?.path);
      }),
    saveAttachment: ({ id }) =>
      actions.atOnce(async () =>
        saveAttachment(engine, feed.requireChat(), await feed.item(id, "attachment")),
      ),
    workflowSettings: () => vscode.commands.executeCommand("handrail.openSettings", "workflows"),
    watch: () => actions.atOnce(() => editing.watch(feed.chat)),

    openReference: ({ item, start, end }) =>
      actions.atOnce(async () =>
        openReference(engine, (await feed.answer(item)).slice(start, end)),
      ),
    copyCode: (block) =>
      actions.atOnce(async () => vscode.env.clipboard.writeText(await code(block))),
    insertCode: (block) => actions.atOnce(async () => insertAtCursor(await code(block))),

    readChanges: ({ task }) => actions.quietly(() => changes.show(task)),
    openChange: ({ task, file }) => actions.atOnce(() => changes.open(task, file)),
    review: ({ task }) => actions.atOnce(() => editing.review(feed.chat, task)),
    reverse: ({ kind, task }) => actions.inTurn(() => changes.reverse(kind, task)),
    settleReversal: ({ how }) => actions.inTurn(() => changes.settle(how)),
  } satisfies Partial<Handlers>;
}
