// Lets the engine use the models that other extensions provide.

import * as vscode from "vscode";
import type { AskEditorModel, EditorModel, LmFailure, LmPart } from "../../protocol.generated";
import type { Handlers } from "../rpc";
import { fromReply, toEditor } from "./parts";

export type ModelHandlers = Pick<
  Handlers,
  "editor/models" | "editor/count" | "editor/ask" | "editor/stop"
>;

/** VS Code gives every extension these, though its stable typings leave them out. */
interface Described {
  capabilities?: { supportsToolCalling?: boolean; supportsImageToText?: boolean };
}

const JUSTIFICATION = "Handrail sends it your task, and the code that the task reads.";

/** Some editors that are built on VS Code leave the API out. */
export function hasModels(): boolean {
  return !!(vscode as { lm?: Partial<typeof vscode.lm> }).lm?.selectChatModels;
}

/** One for each connection to the engine. */
export class EditorModels implements vscode.Disposable {
  private readonly selected = new Map<string, vscode.LanguageModelChat>();
  private readonly running = new Map<string, vscode.CancellationTokenSource>();

  readonly handlers: ModelHandlers = {
    "editor/models": async ({ vendor }) => {
      const models = await vscode.lm.selectChatModels({ vendor: vendor ?? undefined });
      for (const model of models) this.selected.set(keyOf(model), model);
      return { models: models.map(described) };
    },
    "editor/count": async (count) => ({
      tokens: Math.ceil(await this.model(count).countTokens(count.text)),
    }),
    "editor/ask": async (ask) => {
      const source = new vscode.CancellationTokenSource();
      this.running.set(ask.request, source);
      try {
        await this.stream(ask, source.token);
        return { failure: null };
      } catch (error) {
        return { failure: failureOf(error) };
      } finally {
        this.running.delete(ask.request);
        source.dispose();
      }
    },
    "editor/stop": ({ request }) => this.running.get(request)?.cancel(),
  };

  constructor(private readonly send: (part: LmPart) => void) {}

  dispose(): void {
    for (const source of this.running.values()) source.cancel();
  }

  /** Selecting it again at each step would make its provider list its models again. */
  private model(name: { vendor: string; id: string }): vscode.LanguageModelChat {
    const model = this.selected.get(keyOf(name));
    if (!model) throw vscode.LanguageModelError.NotFound();
    return model;
  }

  private async stream(ask: AskEditorModel, token: vscode.CancellationToken): Promise<void> {
    const { User, Assistant } = vscode.LanguageModelChatMessageRole;
    const messages = ask.messages.map(
      ({ role, parts }) =>
        new vscode.LanguageModelChatMessage(
          role === "assistant" ? Assistant : User,
          parts.map(toEditor),
        ),
    );
    const tools = ask.tools.map(({ name, description, parameters }) => {
      return { name, description, inputSchema: parameters };
    });
    const options = { justification: JUSTIFICATION, tools: tools.length ? tools : undefined };
    const response = await this.model(ask).sendRequest(messages, options, token);
    let half = ""; // of an emoji that two pieces of text share
    for await (const piece of response.stream) {
      if (token.isCancellationRequested) return;
      const part = fromReply(piece);
      if (part?.type === "text") {
        [part.text = "", half = ""] = (half + part.text).split(/([\ud800-\udbff])$/);
      }
      if (part) this.send({ request: ask.request, part });
    }
  }
}

function keyOf({ vendor, id }: { vendor: string; id: string }): string {
  return `${vendor}/${id}`;
}

function described(model: vscode.LanguageModelChat & Described): EditorModel {
  return {
    vendor: model.vendor,
    id: model.id,
    max_input_tokens: Number.isFinite(model.maxInputTokens) ? Math.floor(model.maxInputTokens) : 0,
    calls_tools: !!model.capabilities?.supportsToolCalling,
    sees_images: !!model.capabilities?.supportsImageToText,
  };
}

function failureOf(error: unknown): LmFailure {
  if (!(error instanceof Error)) return { code: "", message: String(error) };
  const code = (error instanceof vscode.LanguageModelError && error.code) || error.name;
  return { code, message: error.message };
}
