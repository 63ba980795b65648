// `@handrail` in VS Code's own chat. Its tasks are ordinary chats of the workspace's engine.

import * as vscode from "vscode";
import type { ContextRequest } from "../../../protocol.generated";
import type { Engine } from "../../engine";
import { workspaceFolders } from "../../folders";
import { pickedModel } from "../../lm/provider";
import type { Editing } from "../../parts";
import { describe } from "../../problem";
import { chosenTerms } from "../../terms";
import { remedyButtons } from "../commands";
import { Buttons } from "./buttons";
import { readMessage } from "./message";
import { Reply } from "./reply";
import { runTask } from "./task";
import { codeBlock, plain } from "./text";

export function registerParticipant(
  extension: vscode.Uri,
  engine: Engine,
  editing: Editing,
): vscode.Disposable {
  // Some editors that are built on VS Code leave the Chat API out.
  const { chat } = vscode as { chat?: Partial<typeof vscode.chat> };
  if (!chat?.createChatParticipant) return vscode.Disposable.from();
  const buttons = new Buttons();

  /** The token of the preview, if the user lets it leave. */
  async function review(
    context: ContextRequest,
    stream: vscode.ChatResponseStream,
    token: vscode.CancellationToken,
  ): Promise<string | undefined> {
    const preview = await engine.call("context/preview", context);
    stream.markdown(plain("This would be sent to the model:"));
    stream.markdown(codeBlock(preview.text, "text"));
    for (const name of preview.images) stream.markdown(plain(`Image: ${name}`));
    for (const note of preview.left_out) stream.markdown(plain(note));
    const picked = await buttons.offer(stream, ["Send", "Don't Send"], token);
    if (picked === "Send") return preview.token;
    stream.markdown(plain("Nothing was sent."));
    return undefined;
  }

  const answer: vscode.ChatRequestHandler = async (request, { history }, stream, token) => {
    const metadata = { chat: chatOf(history) };
    try {
      const folders = workspaceFolders();
      const { prompt, attachments, readOnly } = await readMessage(request);
      const choices = await engine.call("choices/read", {});
      const { ide_context, pinned } = choices;
      const model = pickedModel(request.model);
      const terms = await chosenTerms(engine, model ? { ...choices, model } : choices);
      const editor = ide_context ? editing.context() : null;
      const access = readOnly ? "read-only" : terms.access;
      const message = { prompt, folders, attachments, pinned, ide_context, editor };
      const context = { ...metadata, ...message, access, trusted: vscode.workspace.isTrusted };
      const reviewed = choices.review_context ? await review(context, stream, token) : null;
      if (reviewed === undefined) return { metadata };
      const start = { ...terms, ...context, reviewed } as const;
      await runTask(engine, start, token, (started) => {
        metadata.chat = started;
        return new Reply(started, stream, buttons, engine, editing);
      });
      return { metadata };
    } catch (error) {
      if (token.isCancellationRequested) return { metadata }; // the reply takes no more text
      const { text, remedies } = describe(error);
      stream.markdown(plain(text));
      for (const button of remedyButtons(remedies)) stream.button(button);
      return { metadata };
    }
  };

  const participant = chat.createChatParticipant("handrail.participant", answer);
  participant.iconPath = vscode.Uri.joinPath(extension, "media", "participant.svg");
  return vscode.Disposable.from(participant, buttons);
}

/** One conversation in VS Code is one chat in the engine. */
function chatOf(history: vscode.ChatContext["history"]): string | undefined {
  return history
    .map((turn) => ("result" in turn ? (turn.result.metadata?.chat as unknown) : undefined))
    .findLast((chat) => typeof chat === "string");
}
