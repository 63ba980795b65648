// The parts of a message, between the engine's types and VS Code's.

import * as vscode from "vscode";
import type { Image, LmMessage, LmPart } from "../../protocol.generated";

type Part = LmMessage["parts"][number];

export function toEditor(part: Part): vscode.LanguageModelInputPart {
  switch (part.type) {
    case "text":
      return new vscode.LanguageModelTextPart(part.text);
    case "image":
      return vscode.LanguageModelDataPart.image(Buffer.from(part.data, "base64"), part.media_type);
    case "call":
      return new vscode.LanguageModelToolCallPart(
        part.id,
        part.name,
        JSON.parse(part.arguments) as object,
      );
    case "tool":
      return new vscode.LanguageModelToolResultPart(part.call_id, [
        new vscode.LanguageModelTextPart(part.text),
      ]);
  }
}

/** Nothing for parts that only their provider understands, such as cache markers. */
export function fromReply(part: unknown): LmPart["part"] | undefined {
  if (part instanceof vscode.LanguageModelTextPart) return { type: "text", text: part.value };
  if (part instanceof vscode.LanguageModelToolCallPart) {
    const input = JSON.stringify((part.input as unknown) ?? {});
    return { type: "call", id: part.callId, name: part.name, arguments: input };
  }
  if (!(part instanceof vscode.LanguageModelDataPart)) return undefined;
  const { mimeType, data } = part;
  if (mimeType.startsWith("image/"))
    return { type: "image", media_type: mimeType, data: Buffer.from(data).toString("base64") };
  const isText = /^text\/|^application\/json/.test(mimeType);
  return isText ? { type: "text", text: Buffer.from(data).toString() } : undefined;
}

export function fromEditor({ role, content }: vscode.LanguageModelChatRequestMessage): LmMessage {
  const { User, Assistant } = vscode.LanguageModelChatMessageRole;
  const roles: Record<number, LmMessage["role"]> = { [User]: "user", [Assistant]: "assistant" };
  return {
    // Extensions that may use proposed APIs also send a third role.
    role: roles[role] ?? "system",
    parts: content.flatMap<Part>((part) =>
      part instanceof vscode.LanguageModelToolResultPart ? result(part) : (fromReply(part) ?? []),
    ),
  };
}

function result({ callId, content }: vscode.LanguageModelToolResultPart): Part {
  const parts = content.map(fromReply);
  return {
    type: "tool",
    call_id: callId,
    name: "",
    text: parts.map((part) => (part?.type === "text" ? part.text : "")).join(""),
    images: parts.filter((part): part is Image => part?.type === "image"),
  };
}
