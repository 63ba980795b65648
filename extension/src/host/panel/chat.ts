import type { ContextPreview, ContextRequest, FollowUp } from "../../protocol.generated";
import type { Engine } from "../engine";
import { workspaceFolders } from "../folders";
import type { Attachment, Editing } from "../parts";
import { offering, ProblemError } from "../problem";
import type { ComposerChoices } from "./choices";
import type { Draft } from "./draft";
import type { Feed } from "./feed";
import { NextTerms } from "./nextTerms";
import type { ChatView } from "./view";

type Request = Omit<ContextRequest, "access" | "trusted">;

const NO_REVIEW =
  "Context cannot be reviewed while a task is at work. Steer with text alone, wait for the " +
  "task, or turn off “Review context before sending”.";

export interface Message {
  prompt: string;
  attachments: Attachment[];
  /** It is the composer's, which is emptied once the engine has taken it. */
  isDraft?: boolean;
  readOnly?: boolean;
  /** In place of a prompt. */
  goesOn?: "resume" | "approve_plan";
  /** A new cap for the task that is resumed. */
  maxCost?: number;
  /** The page saw a task at work. */
  followUp?: FollowUp["mode"];
}

/** Shows chats and starts their tasks. Its methods run one at a time. */
export class Chat {
  private inReview: { message: Message; request: Request; preview: ContextPreview } | undefined;
  readonly terms: NextTerms;

  constructor(
    private readonly engine: Engine,
    private readonly editing: Editing,
    private readonly view: ChatView,
    private readonly feed: Feed,
    private readonly draft: Draft,
    private readonly choices: ComposerChoices,
  ) {
    this.terms = new NextTerms(engine, choices);
  }

  /** A new engine counts events afresh, and has closed whatever the last one left open. */
  async reconnect(): Promise<void> {
    if (!(await this.feed.isCurrent())) await this.show(this.feed.chat);
  }

  async showTerms(): Promise<void> {
    const { chat } = this.feed;
    const task = await this.terms.latestIn(chat);
    const [, kind, name] = /^(agent|workflow):(.*)/s.exec(task?.terms.model ?? "") ?? [];
    const agent = name === undefined ? null : { name, isWorkflow: kind === "workflow" };
    const latest = task && { task: task.id, access: task.terms.access, agent };
    if (chat === this.feed.chat) this.view.show({ latest });
  }

  /** A task in the chat that is left goes on. */
  async show(chat: string | undefined): Promise<void> {
    if (chat !== this.feed.chat) {
      this.choices.full.withdraw();
      await this.endReview(false);
    }
    try {
      await this.draft.follow(chat);
      await this.feed.show(chat);
      await this.showTerms();
    } catch (error) {
      if (chat === undefined) await this.feed.show(chat); // the home needs no engine
      if (this.engine.connected) await this.draft.follow(this.feed.chat);
      offering("newChat")(error);
    }
  }

  async send(message: Message): Promise<void> {
    await this.endReview(false);
    await this.orRefuse(message, async () => {
      await this.reconnect();
      const { pinned, ide_context, review_context } = await this.choices.read();
      const { prompt, attachments, goesOn, followUp } = message;
      const addsContext = !goesOn && followUp !== "steer";
      const request: Request = {
        chat: this.feed.chat ?? null,
        folders: workspaceFolders(),
        prompt,
        attachments,
        ide_context: false,
        ...(addsContext && {
          pinned,
          ide_context,
          editor: ide_context ? this.editing.context() : null,
        }),
      };
      const needsReview = review_context && (addsContext || attachments.length > 0);
      if (!needsReview) return this.start(message, request, null);
      if (followUp) throw new ProblemError(NO_REVIEW);
      const { access, trusted } = await this.terms.of(message, this.feed.chat);
      const preview = await this.engine.call("context/preview", { ...request, access, trusted });
      this.inReview = { message, request, preview };
      this.showReview();
    });
  }

  showReview(): void {
    this.view.show({ preview: this.inReview?.preview ?? null });
  }

  async endReview(send: boolean): Promise<void> {
    if (!this.inReview) return;
    const { message, request, preview } = this.inReview;
    this.inReview = undefined;
    this.showReview();
    if (send) await this.orRefuse(message, () => this.start(message, request, preview.token));
    else this.settle(message, false);
  }

  private async start(message: Message, request: Request, reviewed: string | null) {
    const { goesOn, followUp } = message;
    const chosen = await this.choices.resolve();
    const { chat } = await this.engine.mutate("task/start", {
      ...request,
      ...(await this.terms.of(message, this.feed.chat)),
      ...(goesOn && { [goesOn]: true }),
      follow_up: followUp,
      max_cost: message.maxCost,
      reviewed,
    });
    if (followUp !== "steer") this.terms.spend(chosen);
    if (message.isDraft) this.draft.sentTo(chat, message.attachments);
    this.settle(message, true);
    // The snapshot covers events that came before the receipt named the chat.
    if (chat !== this.feed.chat) await this.show(chat);
    if (!followUp) await this.terms.mark();
  }

  private async orRefuse(message: Message, step: () => Promise<void>): Promise<void> {
    try {
      await step();
    } catch (error) {
      this.settle(message, false);
      throw error;
    }
  }

  private settle(message: Message, accepted: boolean): void {
    this.feed.flush(); // so that the page knows of the task before Send is free again
    if (message.isDraft) this.view.post({ type: "sent", accepted });
    else if (!accepted) void this.draft.keep(message.prompt, message.attachments);
  }
}
