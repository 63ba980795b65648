// What the page asks for while a message is being written.

import * as vscode from "vscode";
import type { Handlers } from "../../messages";
import type { Engine } from "../engine";
import { workspaceFolders } from "../folders";
import type { Attachment, Editing } from "../parts";
import { ProblemError } from "../problem";
import { Mentions } from "./mentions";
import type { Pieces } from "./pieces";

/** This only spares the wire. The engine has the limit that counts. */
const MAX_IMAGE_CHARACTERS = 15_000_000;

export function composerHandlers(engine: Engine, editing: Editing, pieces: Pieces) {
  const { view, actions, feed, draft, choices } = pieces;
  const mentions = new Mentions(engine);
  const attach = (make: () => Attachment | Promise<Attachment>) =>
    actions.inTurn(async () => {
      await draft.follow(feed.chat);
      await draft.attach(await make());
    });

  return {
    typed: ({ text }) => draft.type(text),
    findMentions: ({ query }) =>
      actions.quietly(async () => {
        view.post({ type: "mentions", query, mentions: await mentions.find(query) });
      }),
    listPrompts: () =>
      actions.quietly(async () => {
        const here = { folders: workspaceFolders(), trusted: vscode.workspace.isTrusted };
        view.post({ type: "prompts", ...(await engine.call("prompt/list", here)) });
      }),
    attachMention: ({ id }) => attach(() => ({ type: "path", path: mentions.pathOf(id) })),
    attachSelection: () =>
      attach(() => editing.context().selection ?? refuse("Select some text in an editor first.")),
    attachPaste: ({ text }) => attach(() => ({ type: "paste", text })),
    attachImage: ({ name, mediaType, data }) =>
      attach(() => {
        if (!data) refuse(`${name} is empty or cannot be read. Attach another image.`);
        if (data.length > MAX_IMAGE_CHARACTERS)
          refuse(`${name} is too large. Attach a smaller copy.`);
        return { type: "picture", name, image: { type: "image", media_type: mediaType, data } };
      }),
    readScreenshot: async ({ name }) => {
      const image = await engine.call("screenshot/read", { name }).catch(() => null);
      const address = image && `data:${image.media_type};base64,${image.data}`;
      view.post({ type: "screenshot", name, address });
    },
    attachScreenshot: ({ name }) =>
      attach(async () => {
        return { type: "picture", name, image: await engine.call("screenshot/read", { name }) };
      }),
    detach: ({ id }) => actions.inTurn(() => draft.detach(id)),
    restorePaste: ({ id }) =>
      actions.inTurn(() => {
        const paste = draft.detach(id);
        if (paste?.type === "paste") view.post({ type: "insert", text: paste.text });
      }),
    pin: ({ id }) =>
      actions.inTurn(async () => {
        const file = draft.detach(id);
        if (file?.type === "path") await choices.pin(file.path);
      }),
    pinActiveFile: () =>
      actions.inTurn(() =>
        choices.pin(editing.context().active_file ?? refuse("Open the file to pin first.")),
      ),
    unpin: ({ id }) => actions.inTurn(() => choices.unpin(id)),

    selectAgent: () => vscode.commands.executeCommand("handrail.selectAgent"),
    listModels: () => actions.quietly(() => choices.listModels()),
    model: ({ model }) => actions.inTurn(() => choices.chooseModel(model)),
    effort: ({ effort }) => actions.inTurn(() => choices.change({ effort })),
    access: ({ access }) => actions.inTurn(() => choices.chooseAccess(access)),
    profile: ({ profile }) => actions.inTurn(() => choices.chooseProfile(profile)),
    taskKey: ({ on }) => actions.atOnce(() => choices.useKey(on)),
    ideContext: ({ on }) => actions.inTurn(() => choices.change({ ide_context: on })),
    reviewContext: ({ on }) => actions.inTurn(() => choices.change({ review_context: on })),
  } satisfies Partial<Handlers>;
}

function refuse(advice: string): never {
  throw new ProblemError(advice);
}
