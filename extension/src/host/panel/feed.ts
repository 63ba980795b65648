import { AT_REST } from "../../atRest";
import type { FeedMessage, ItemEvent } from "../../messages";
import type { ChatEvent, Item, Snapshot } from "../../protocol.generated";
import type { Engine } from "../engine";
import { ProblemError } from "../problem";

const NOTHING: Snapshot = { seq: 0, items: [], more: false, running: false, state: AT_REST };
/** Tokens come faster than they can be read, and each message costs the page a drawing. */
const BATCH_MILLISECONDS = 30;

interface Listener {
  post(message: FeedMessage): void;
  onGap(): void;
  /** Only for a task that this window controls. */
  onEditApproval?(chat: string, id: number): void;
}

/** Sends one chat to the webview: a snapshot, then each later event once and in order. */
export class Feed {
  private held: ChatEvent[] | undefined;
  private batch: ItemEvent[] = [];
  private snapshotSeq = 0;
  private client = "";
  private state = AT_REST;

  constructor(
    private readonly engine: Engine,
    private readonly shown: { chat: string | undefined },
    private readonly listener: Listener,
  ) {}

  get chat(): string | undefined {
    return this.shown.chat;
  }

  /** Whether the snapshot came over the present connection. */
  async isCurrent(): Promise<boolean> {
    if (!this.engine.connected) return false;
    return this.chat === undefined || (await this.engine.status()).client === this.client;
  }

  /** The page may name only the chat on show and those of its subagents. */
  within(chat: string): string {
    if (chat.split("/")[0] === this.requireChat()) return chat;
    throw new ProblemError("That chat is no longer on show.");
  }

  requireChat(): string {
    if (this.chat === undefined) throw new ProblemError("No chat is on show. Open one first.");
    return this.chat;
  }

  receive(event: ChatEvent): void {
    if (this.held) this.held.push(event);
    else if (event.chat !== this.chat) return;
    else if (event.type === "gap") this.listener.onGap();
    else if (event.seq > this.snapshotSeq) {
      if (this.batch.push(event) === 1) setTimeout(() => this.flush(), BATCH_MILLISECONDS);
      if (event.type === "state") this.state = event.state;
      if (event.type === "upsert") this.notice(event.item);
    }
  }

  flush(): void {
    if (this.batch.length) this.listener.post({ type: "events", events: this.batch.splice(0) });
  }

  /** Shows a chat from a fresh snapshot, or the home. */
  async show(chat: string | undefined): Promise<void> {
    // Events can overtake the snapshot that they follow.
    const held: ChatEvent[] = (this.held = []);
    this.flush();
    try {
      const snapshot = chat === undefined ? NOTHING : await this.engine.call("chat/open", { chat });
      if (chat !== undefined) this.client = (await this.engine.status()).client;
      const left = this.chat;
      this.shown.chat = chat;
      this.state = snapshot.state;
      this.snapshotSeq = snapshot.seq;
      this.listener.post({ type: "snapshot", chat, snapshot, client: this.client });
      if (left === chat) return;
      if (snapshot.running) snapshot.items.forEach((item) => this.notice(item));
      if (left !== undefined && this.engine.connected) {
        await this.engine.call("chat/close", { chat: left });
      }
    } finally {
      this.held = undefined;
      held.forEach((event) => this.receive(event));
    }
  }

  async showEarlier(before: number): Promise<void> {
    const snapshot = await this.engine.call("chat/open", { chat: this.requireChat(), before });
    this.listener.post({ type: "earlier", snapshot });
  }

  /** The engine's own copy of an item in the chat on show. */
  async item<Type extends Item["type"]>(id: number, type: Type) {
    const page = { chat: this.requireChat(), before: id + 1, limit: 1 };
    const [item] = (await this.engine.call("chat/open", page)).items;
    if (item?.id === id && item.type === type) return item as Extract<Item, { type: Type }>;
    throw new ProblemError(`That ${type} is no longer in the chat.`, ["retry"]);
  }

  async answer(id: number): Promise<string> {
    return (await this.item(id, "answer")).text;
  }

  private notice(item: Item): void {
    if (this.state.controller?.client !== this.client) return;
    if (item.type === "approval" && item.state === "open" && item.diff) {
      this.listener.onEditApproval?.(this.requireChat(), item.id);
    }
  }
}
