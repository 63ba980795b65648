// The commands for drafts. The engine keeps the review, admits each file and records its outcome.

import * as vscode from "vscode";
import type { DraftOutcome } from "../../protocol.generated";
import type { Engine } from "../engine";
import { workspaceFolders } from "../folders";
import { inform, warn, withoutIcons } from "../notices";
import { ProblemError } from "../problem";
import { hasDigest } from "./buffers";
import { draftTabs, draftUri, pathOf } from "./draftUris";
import { holdings } from "./editorPort";
import type { Previews } from "./previews";

const REVIEW_TITLE = "Handrail Drafts";
const ICONS = { applied: "check", rejected: "circle-slash", unknown: "question" };

export class Drafts {
  constructor(
    private readonly engine: Engine,
    private readonly previews: Previews,
  ) {}

  async create(): Promise<void> {
    const source = vscode.window.activeTextEditor?.document;
    const path = source && pathOf(source.uri);
    if (!source || path === undefined) {
      throw new ProblemError("No file is in the editor. Open the one that you want a draft of.");
    }
    const existing = draftTabs().get(path);
    if (!existing) await this.engine.mutate("draft/begin", { path, folders: workspaceFolders() });
    const draft = await vscode.workspace.openTextDocument(existing ?? draftUri(path));
    if (!existing) {
      // Filled before it has a tab of its own, so that no task finds it empty.
      const edit = new vscode.WorkspaceEdit();
      const copy = vscode.TextEdit.insert(new vscode.Position(0, 0), source.getText());
      edit.set(draft.uri, [vscode.TextEdit.setEndOfLine(source.eol), copy]);
      await vscode.workspace.applyEdit(edit);
    }
    await vscode.window.showTextDocument(draft, { preview: false });
  }

  async review(): Promise<void> {
    await this.previews.closeAll(REVIEW_TITLE);
    const { files, warnings } = await this.engine.call("draft/review", {});
    warnings.forEach(warn);
    if (files.length) await this.previews.showAll(REVIEW_TITLE, files);
    else inform("No draft differs from its file.");
  }

  async apply(): Promise<void> {
    const { outcomes } = await this.engine.mutate("draft/apply", {
      folders: workspaceFolders(),
      trusted: vscode.workspace.isTrusted,
    });
    await this.previews.closeAll(REVIEW_TITLE);
    const applied = outcomes.filter(({ status }) => status === "applied");
    for (const { path, digest } of applied) await replaceDraftBySource(path, digest);
    if (applied.length)
      inform(`Applied, and not saved: ${applied.map((o) => o.shown).join(", ")}.`);
    for (const { shown, status, detail } of outcomes) {
      if (status !== "applied") warn(`${shown}: ${status}. ${detail}`);
    }
  }

  async inspect(): Promise<void> {
    await show((await this.engine.call("draft/outcomes", {})).outcomes);
  }

  async refresh(): Promise<void> {
    await this.engine.call("editor/unsaved", holdings());
    await show((await this.engine.call("draft/observe", {})).outcomes);
  }
}

/** A draft that stayed open would go on taking the edits that are meant for its source. */
async function replaceDraftBySource(path: string, digest: string): Promise<void> {
  const uri = draftTabs().get(path);
  if (uri) {
    const { document } = await vscode.window.showTextDocument(uri);
    // Any other way of closing it asks whether to save it.
    if (vscode.window.activeTextEditor?.document === document && hasDigest(document, digest)) {
      await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
    }
  }
  await vscode.window.showTextDocument(vscode.Uri.file(path), { preview: false });
}

async function show(outcomes: DraftOutcome[]): Promise<void> {
  if (!outcomes.length) {
    inform("No draft has been applied in this workspace.");
    return;
  }
  const rows = outcomes.map(({ path, shown, status, detail, at, observed }) => ({
    path,
    label: withoutIcons(shown),
    iconPath: new vscode.ThemeIcon(ICONS[status]),
    description: `${status} · ${new Date(at * 1000).toLocaleString(vscode.env.language)}`,
    detail: `${observed} ${detail}`.trim(),
  }));
  const options = { title: "Change Outcomes", placeHolder: "Choose a file to open it" };
  const picked = await vscode.window.showQuickPick(rows, options);
  if (picked) await vscode.window.showTextDocument(vscode.Uri.file(picked.path));
}
