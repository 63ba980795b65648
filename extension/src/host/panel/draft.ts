import { isDeepStrictEqual } from "node:util";
import type { Chip } from "../../messages";
import type { Engine } from "../engine";
import type { Attachment } from "../parts";
import type { Actions } from "./actions";
import { chipFor } from "./chips";
import type { ChatView } from "./view";

const SAVE_MILLISECONDS = 300;

/** The message being written. Each chat has its own, and so has the home; the engine keeps them. */
export class Draft {
  /** Null for the home, and undefined until the engine has been read. */
  private chat: string | null | undefined;
  private text = "";
  /** By field, half-typed answers and edits. They are saved with the text, to outlast a reload. */
  private readonly asides = new Map<string, string>();
  private attached: { attachment: Attachment; chip: Chip }[] = [];
  private isSaved = true;
  private saving: NodeJS.Timeout | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly view: ChatView,
    private readonly actions: Actions,
  ) {}

  get attachments(): Attachment[] {
    return this.attached.map(({ attachment }) => attachment);
  }

  /** Puts the present draft away, and takes out that of `chat`. */
  async follow(chat: string | null = null): Promise<void> {
    if (chat === this.chat) return this.isSaved ? undefined : this.save();
    const saved = await this.engine.call("unsent/read", { chat });
    const attached = await Promise.all(saved.attachments.map(withChip));
    if (!this.isSaved) void this.save();
    this.asides.clear();
    // What was typed while the engine started belongs after what it had.
    const early = this.chat === undefined ? this.text : "";
    const keepsTyping = this.chat === undefined && saved.text === "";
    [this.chat, this.attached] = [chat, attached];
    if (!keepsTyping) this.replaceText([saved.text, early].filter(Boolean).join("\n"));
    if (early) this.saveSoon();
    this.showChips();
  }

  /** For a page that has just loaded. */
  showAgain(): void {
    this.text = this.withAsides;
    this.asides.clear();
    if (this.text) this.view.post({ type: "draft", text: this.text });
    this.showChips();
  }

  type(text: string): void {
    this.text = text;
    this.saveSoon();
  }

  typeAside(field: string, text: string): void {
    this.asides.set(field, text);
    this.saveSoon();
  }

  /** Takes in a message from a command, which could not be sent. */
  async keep(prompt: string, attachments: Attachment[]): Promise<void> {
    this.replaceText([this.text, prompt].filter(Boolean).join("\n"));
    this.saveSoon();
    for (const attachment of attachments) await this.attach(attachment);
  }

  async attach(attachment: Attachment): Promise<void> {
    if (this.attachments.some((other) => isDeepStrictEqual(other, attachment))) return;
    this.attached.push(await withChip(attachment));
    this.showChips();
    await this.save();
  }

  detach(id: string): Attachment | undefined {
    const found = this.attached.find(({ chip }) => chip.id === id);
    this.attached = this.attached.filter((other) => other !== found);
    this.showChips();
    void this.save();
    return found?.attachment;
  }

  /** The page keeps what has been typed since, which now belongs to the task's chat. */
  sentTo(chat: string, sent: Attachment[]): void {
    const later = this.attached.filter(({ attachment }) => !sent.includes(attachment));
    [this.text, this.attached] = ["", []];
    void this.save();
    [this.chat, this.attached] = [chat, later];
    this.showChips();
  }

  private get withAsides(): string {
    return [this.text, ...this.asides.values()].filter(Boolean).join("\n");
  }

  private showChips(): void {
    this.view.show({ chips: this.attached.map(({ chip }) => chip) });
  }

  private replaceText(text: string): void {
    this.text = text;
    this.view.post({ type: "draft", text });
  }

  private saveSoon(): void {
    this.isSaved = false;
    this.saving ??= setTimeout(() => void this.save(), SAVE_MILLISECONDS);
  }

  private async save(): Promise<void> {
    clearTimeout(this.saving);
    this.saving = undefined;
    const { chat, withAsides: text, attachments } = this;
    this.isSaved = chat !== undefined && this.engine.connected;
    if (chat === undefined) return;
    await this.actions.quietly(() =>
      this.engine.call("unsent/save", { chat, message: { text, attachments } }),
    );
  }
}

async function withChip(attachment: Attachment) {
  return { attachment, chip: await chipFor(attachment) };
}
