import type { WorktreeAct } from "../../messages";
import type { WorktreeSummary } from "../../protocol.generated";
import { count } from "../../words";
import type { Engine } from "../engine";
import { confirm, inform } from "../notices";
import type { Editing } from "../parts";
import { ProblemError } from "../problem";
import type { Feed } from "./feed";
import type { ChatView } from "./view";

/** The git worktree of the chat on show. */
export class Worktree {
  /** By chat, what the user last reviewed. The engine merges nothing else. */
  private readonly reviewed = new Map<string, string>();

  constructor(
    private readonly engine: Engine,
    private readonly editing: Editing,
    private readonly view: ChatView,
    private readonly feed: Feed,
  ) {}

  async show(): Promise<void> {
    const worktree = await this.summary(this.feed.chat);
    if (worktree && worktree.chat === this.feed.chat) this.view.show({ worktree });
  }

  async act(act: WorktreeAct): Promise<void> {
    const chat = this.feed.requireChat();
    if (act === "review") this.reviewed.set(chat, await this.editing.reviewWorktree(chat));
    else if (act === "remove") await this.remove(chat);
    else await this.merge(chat, act === "undoMerge");
    await this.show();
  }

  private async summary(id: string | undefined): Promise<WorktreeSummary | undefined> {
    const { worktrees } = await this.engine.call("worktree/list", {});
    return worktrees.find(({ chat }) => chat === id);
  }

  private async merge(chat: string, undo: boolean): Promise<void> {
    const version = this.reviewed.get(chat);
    const merged = await this.engine.mutate("worktree/merge", { chat, undo, version });
    if (merged.conflicts.length) {
      const causes = merged.conflicts.map(({ path, reason }) => `${path}: ${reason}`);
      const advice = "Settle these in your checkout, and try again.";
      throw new ProblemError([`Nothing was changed. ${advice}`, ...causes].join("\n"));
    }
    this.reviewed.delete(chat);
    if (merged.not_covered.length) inform(`Not merged: ${merged.not_covered.join(", ")}.`);
  }

  private async remove(chat: string): Promise<void> {
    const { path = "", unmerged = 0 } = (await this.summary(chat)) ?? {};
    const work = unmerged ? `, with unmerged changes to ${count(unmerged, "file")}` : "";
    const detail =
      `${path} and all that is only there go for good${work}. ` +
      "Your checkout stays as it is, and the chat goes on in it.";
    if (await confirm("Discard this worktree?", detail, "Discard")) {
      await this.engine.mutate("worktree/remove", { chat, discard: true });
    }
  }
}
