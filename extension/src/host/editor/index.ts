import * as vscode from "vscode";
import type { Engine } from "../engine";
import { registerCommands } from "../native/commands";
import type { Editing } from "../parts";
import { ApprovalDiff } from "./approvalDiff";
import { editorContext } from "./context";
import { Drafts } from "./drafts";
import { showEvidence } from "./evidence";
import { Hunks } from "./hunks";
import { Previews } from "./previews";
import { reviewChanges, reviewWorktree } from "./review";
import { Watcher } from "./watch";

export function createEditing(
  engine: Engine,
  log: vscode.LogOutputChannel,
  shownChat: () => string | undefined,
): Editing {
  const previews = new Previews();
  const approval = new ApprovalDiff(engine, previews);
  const watcher = new Watcher(engine);
  const hunks = new Hunks(engine, shownChat);
  const drafts = new Drafts(engine, previews);
  const commands = registerCommands({
    createDraft: () => drafts.create(),
    reviewDrafts: () => drafts.review(),
    applyDrafts: () => drafts.apply(),
    inspectOutcomes: () => drafts.inspect(),
    refreshObservations: () => drafts.refresh(),
    keepHunk: (id: unknown) => hunks.keep(id),
    undoHunk: (id: unknown) => hunks.undo(id),
  });
  const parts = vscode.Disposable.from(previews, approval, watcher, hunks, commands);
  const offered: Omit<Editing, "dispose"> = {
    context: editorContext,
    // The chat shows the diff too, so the approval can do without this one.
    showApproval: (chat, id, path) =>
      approval.show(chat, id, path).catch((error: unknown) => log.error(String(error))),
    review: (chat, task) => reviewChanges(engine, previews, chat ?? shownChat(), task),
    reviewWorktree: (chat) => reviewWorktree(engine, previews, chat),
    showEvidence: (chat, id) => showEvidence(engine, previews, chat, id),
    watch: (chat) => watcher.watch(chat ?? shownChat()),
  };
  return Object.assign(parts, offered);
}
