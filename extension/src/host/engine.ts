import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { ChatEvent, CloseChat, EngineStatus, LmPart, Methods } from "../protocol.generated";
import { type Connection, type Link, openConnection } from "./connection";
import { workspaceFolders } from "./folders";
import { keptKeys } from "./keys";
import { extensionVersion, locateEngine } from "./locate";
import type { ProblemError } from "./problem";

type Mutation = {
  [M in keyof Methods]: Methods[M]["params"] extends { command_id: string } ? M : never;
}[keyof Methods];

/** The workspace's engine. Any call connects first if need be, and no call is ever repeated. */
export class Engine implements vscode.Disposable {
  private readonly events = new vscode.EventEmitter<ChatEvent>();
  private readonly losses = new vscode.EventEmitter<ProblemError>();
  private readonly changes = new vscode.EventEmitter<string>();
  private readonly erasures = new vscode.EventEmitter<string>();
  private readonly progress = new vscode.EventEmitter<string>();
  private readonly accountChanges = new vscode.EventEmitter<void>();
  private readonly parts = new vscode.EventEmitter<LmPart>();
  private readonly connectionChanges = new vscode.EventEmitter<void>();
  /** A connection has become ready, or has ended for any reason. */
  readonly onConnectionChanged = this.connectionChanges.event;
  /** Fires once `chat/list` has been called with `watch` on this connection. */
  readonly onChatChanged = this.changes.event;
  readonly onChatGone = this.erasures.event;
  readonly onEvent = this.events.event;
  readonly onProgress = this.progress.event;
  /** Another client has signed in or out, or changed the selection. */
  readonly onAccountChanged = this.accountChanges.event;
  /** A piece of the reply to an `lm/ask`. */
  readonly onPart = this.parts.event;
  readonly onLost = this.losses.event;
  private readonly held = new Set<{ chat: string }>();
  private connection: Connection | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  get connected(): boolean {
    return this.connection !== undefined;
  }

  async call<M extends keyof Methods>(
    method: M,
    params: Methods[M]["params"],
  ): Promise<Methods[M]["result"]> {
    if (method === "chat/close" && this.isHeld((params as CloseChat).chat)) return {};
    return (await this.link()).rpc.call(method, params);
  }

  /** What the engine said of itself when it was connected: its `root`, version and so on. */
  async status(): Promise<EngineStatus> {
    return (await this.link()).status;
  }

  mutate<M extends Mutation>(
    method: M,
    params: Omit<Methods[M]["params"], "command_id">,
  ): Promise<Methods[M]["result"]> {
    return this.call(method, { ...params, command_id: randomUUID() });
  }

  /** Keeps a chat's events coming if another part, which shares the subscription, closes it. */
  hold(chat: string): vscode.Disposable {
    const holder = { chat };
    this.held.add(holder);
    return new vscode.Disposable(() => this.held.delete(holder));
  }

  /** After a change to the keys that the editor keeps. Running tasks are not disturbed. */
  async renewKeys(): Promise<void> {
    if (this.connection) await this.lendKeys(await this.connection.ready);
  }

  dispose(): void {
    this.connection?.dispose();
    this.connection = undefined;
    this.connectionChanges.fire();
  }

  private isHeld(chat: string): boolean {
    return [...this.held].some((holder) => holder.chat === chat);
  }

  private async lendKeys(link: Link): Promise<Link> {
    try {
      await link.rpc.call("key/lend", { keys: await keptKeys(this.context.secrets) });
    } catch (error) {
      this.log.warn(`The keys that the editor keeps are not in use: ${String(error)}`);
    }
    return link;
  }

  private link(): Promise<Link> {
    this.connection ??= this.connect();
    return this.connection.ready;
  }

  private connect(): Connection {
    const [folder] = workspaceFolders();
    const launcher = locateEngine(this.context, this.log);
    const listener = {
      onEvent: (event: ChatEvent) => this.events.fire(event),
      onChatChanged: (chat: string, isGone: boolean) => {
        if (isGone) this.erasures.fire(chat);
        this.changes.fire(chat);
      },
      onProgress: (text: string) => this.progress.fire(text),
      onAccountChanged: () => this.accountChanges.fire(),
      onPart: (part: LmPart) => this.parts.fire(part),
      onLost: (cause: ProblemError) => {
        this.connection = undefined;
        this.losses.fire(cause);
        this.connectionChanges.fire();
      },
    };
    const connection = openConnection(
      launcher,
      extensionVersion(this.context),
      folder,
      listener,
      this.log,
    );
    connection.ready = connection.ready.then((link) => this.lendKeys(link));
    connection.ready.then(
      () => this.connectionChanges.fire(),
      () => {
        if (this.connection === connection) this.connection = undefined;
      },
    );
    return connection;
  }
}
