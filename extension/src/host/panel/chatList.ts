import type { ChatSummary } from "../../protocol.generated";
import type { Engine } from "../engine";
import { confirm } from "../notices";
import type { ChatView } from "./view";

/** The workspace's chats, as the home lists them. */
export class ChatList {
  query = "";
  private listed: ChatSummary[] = [];
  private requests = 0;

  constructor(
    private readonly engine: Engine,
    private readonly view: ChatView,
  ) {}

  async show(): Promise<void> {
    const request = ++this.requests;
    const chats = await this.engine.call("chat/list", { query: this.query, watch: true });
    if (request !== this.requests) return;
    this.listed = chats.chats;
    this.view.show({ chats });
    if (this.query) return;
    this.view.countWaiting(this.listed.filter(({ status }) => status === "waiting").length);
  }

  async delete(chat: string): Promise<void> {
    const title = this.listed.find(({ id }) => id === chat)?.title;
    if (title === undefined) return;
    const detail = `“${title}” and the means to undo its changes go for good. Your files stay.`;
    if (await confirm("Delete this chat?", detail, "Delete")) {
      await this.engine.mutate("chat/delete", { chat });
    }
  }
}
