// Handrail's models in VS Code's own picker, and for other extensions.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { OwnModel } from "../../protocol.generated";
import type { Engine } from "../engine";
import { workspaceFolders } from "../folders";
import { modelChoice } from "../settings";
import { chosenTerms } from "../terms";
import { Consents, refusal, UNNAMED } from "./consent";
import { fromEditor, toEditor } from "./parts";

const VENDOR = "handrail";
const IN_USE = "default";
const LISTING = "ownModels";
const UNLISTED: OwnModel[] = [{ id: null, max_input_tokens: 124_000, max_output_tokens: 4000 }];
const FRESH_MILLISECONDS = 60_000;
const BYTES_A_TOKEN = 4;

export function registerModelProvider(
  engine: Engine,
  memory: vscode.Memento,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  const { lm } = vscode as { lm?: Partial<typeof vscode.lm> };
  if (!lm?.registerLanguageModelChatProvider) return vscode.Disposable.from();
  const provider = new Provider(engine, memory, log);
  const registration = lm.registerLanguageModelChatProvider(VENDOR, provider);
  provider.changes.fire(); // VS Code's picker shows a provider's models only once it has asked
  return vscode.Disposable.from(registration, provider.changes);
}

/** The model that was picked in VS Code's chat, if it is a particular one of Handrail's. */
export function pickedModel({ vendor, id }: vscode.LanguageModelChat): string | undefined {
  return vendor === VENDOR && id !== IN_USE ? id : undefined;
}

class Provider implements vscode.LanguageModelChatProvider {
  readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChangeLanguageModelChatInformation = this.changes.event;
  private readonly consents = new Consents();
  private listedAt = 0;

  constructor(
    private readonly engine: Engine,
    private readonly memory: vscode.Memento,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** A silent call neither starts the engine nor waits for it: it may be the engine's own. */
  async provideLanguageModelChatInformation({
    silent,
  }: vscode.PrepareLanguageModelChatModelOptions) {
    if (!silent) await this.list();
    else if (this.engine.connected && Date.now() - this.listedAt > FRESH_MILLISECONDS)
      this.list().catch((error: unknown) => this.log.warn(`No list of models: ${String(error)}`));
    return this.memory.get(LISTING, UNLISTED).map(information);
  }

  async provideLanguageModelChatResponse(
    { id }: vscode.LanguageModelChatInformation,
    messages: readonly vscode.LanguageModelChatRequestMessage[],
    options: vscode.ProvideLanguageModelChatResponseOptions & { requestInitiator?: string },
    progress: vscode.Progress<vscode.LanguageModelResponsePart>,
    token: vscode.CancellationToken,
  ): Promise<void> {
    const { engine } = this;
    const asker = options.requestInitiator ?? UNNAMED;
    if (!(await this.consents.given(asker))) throw refusal(asker);
    const choices = id === IN_USE ? await engine.call("choices/read", {}) : { model: id };
    const { model, base_url, profile } = await chosenTerms(engine, choices);
    await engine.status(); // from here on, a stop cannot overtake the request
    if (token.isCancellationRequested) return;
    const request = randomUUID();
    const listeners = vscode.Disposable.from(
      engine.onPart((sent) => {
        if (sent.request === request) progress.report(toEditor(sent.part));
      }),
      token.onCancellationRequested(() => engine.call("lm/stop", { request }).catch(String)),
    );
    try {
      const { failure } = await engine.call("lm/ask", {
        request,
        asker,
        choice: { model, base_url },
        profile,
        folders: workspaceFolders(),
        messages: messages.map(fromEditor),
        tools: options.tools?.map(({ name, description, inputSchema }) => {
          return { name, description, parameters: { type: "object", ...inputSchema } };
        }),
        must_call: options.toolMode === vscode.LanguageModelChatToolMode.Required,
      });
      if (failure) throw vscode.LanguageModelError.Blocked(failure.message);
    } finally {
      listeners.dispose();
    }
  }

  /** Callers count thousands of snippets, so the engine is not asked. */
  provideTokenCount(
    _model: vscode.LanguageModelChatInformation,
    text: string | vscode.LanguageModelChatRequestMessage,
  ): Promise<number> {
    const withoutImages = (name: string, value: unknown) => (name === "data" ? "" : value);
    const words = typeof text === "string" ? text : JSON.stringify(fromEditor(text), withoutImages);
    return Promise.resolve(Math.ceil(Buffer.byteLength(words) / BYTES_A_TOKEN));
  }

  private async list(): Promise<void> {
    this.listedAt = Date.now();
    const { models } = await this.engine.call("lm/list", modelChoice());
    await this.memory.update(LISTING, models);
    this.listedAt = Date.now();
    this.changes.fire();
  }
}

function information({ id, max_input_tokens, max_output_tokens }: OwnModel) {
  return {
    id: id ?? IN_USE,
    name: id ?? "Handrail",
    detail: id ? "Handrail" : "The model chosen in Handrail",
    family: id ?? VENDOR,
    version: "1",
    maxInputTokens: max_input_tokens,
    maxOutputTokens: max_output_tokens,
    // The engine writes tools as text, and leaves images out, for a model that needs that.
    capabilities: { toolCalling: true, imageInput: true },
    isUserSelectable: true, // not in the stable typings; without it the picker hides the model
  };
}
