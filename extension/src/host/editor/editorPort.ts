// Tells the engine what the editor holds, and answers its requests for those documents.

import * as vscode from "vscode";
import type { UnsavedFiles } from "../../protocol.generated";
import { hasModels, type ModelHandlers } from "../lm/editorModels";
import type { EditorHandlers, Rpc } from "../rpc";
import { draftDocument, hasDigest, loadedDocument, openFile, setText } from "./buffers";
import { diagnosticsAround } from "./diagnostics";
import { draftTabs } from "./draftUris";
import { find, outline, problems } from "./languages";
import { editAndSave } from "./saving";
import { filesInTabs, unsavedWithoutText } from "./tabs";

export const editorHandlers: Omit<EditorHandlers, keyof ModelHandlers> = {
  "editor/read": async ({ path, even_if_saved }) => {
    const document = even_if_saved
      ? await openFile(path)
      : ((await draftDocument(path)) ?? unsavedFiles().find(({ uri }) => uri.fsPath === path));
    return { text: document?.getText() ?? null, version: document?.version ?? 0 };
  },

  "editor/edit": async ({ path, version, digest, text }) => {
    const document = loadedDocument(path);
    if (document?.version !== version || !hasDigest(document, digest)) return { applied: false };
    return { applied: await setText(document, text) };
  },

  "editor/save": async (request) => ({ outcome: await editAndSave(request) }),

  "editor/diagnostics": async ({ path, settled }) => {
    const document = loadedDocument(path);
    return { found: document ? await diagnosticsAround(document, settled) : null };
  },

  "editor/outline": async ({ path }) => ({ entries: await outline(path) }),
  "editor/find": async (request) => ({ found: await find(request) }),
  "editor/problems": async ({ path }) => ({ found: await problems(path) }),
};

function unsavedFiles(): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(
    (document) => document.isDirty && document.uri.scheme === "file",
  );
}

export function holdings(): UnsavedFiles {
  const drafts = [...draftTabs()].map(([source, uri]) => [source, uri.toString()] as const);
  return {
    paths: unsavedFiles().map(({ uri }) => uri.fsPath),
    unreadable: unsavedWithoutText().map((uri) => uri.fsPath),
    open: filesInTabs().map((uri) => uri.fsPath),
    drafts: Object.fromEntries(drafts),
    has_models: hasModels(),
  };
}

/** Tells the engine what is open, unsaved or drafted, now and whenever that changes. */
export function reportUnsavedFiles(rpc: Rpc, log: vscode.LogOutputChannel): vscode.Disposable {
  let reported: string | undefined;
  function report(): void {
    const held = holdings();
    const key = JSON.stringify(held);
    if (key === reported) return;
    reported = key;
    rpc.call("editor/unsaved", held).catch((error: unknown) => {
      log.error(`The engine was not told of unsaved files: ${String(error)}`);
    });
  }

  report();
  const { window, workspace } = vscode;
  return vscode.Disposable.from(
    workspace.onDidChangeTextDocument(report), // also fires when only `isDirty` changes
    workspace.onDidOpenTextDocument(report),
    workspace.onDidCloseTextDocument(report),
    window.tabGroups.onDidChangeTabs(report),
  );
}
