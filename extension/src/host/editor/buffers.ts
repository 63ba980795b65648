// Changes documents through VS Code's edit system, so that each change is one step of its undo.

import { createHash } from "node:crypto";
import * as vscode from "vscode";
import { draftTabs } from "./draftUris";
import { smallestEdit } from "./smallestEdit";

/** `path` is a file's, or the URI of a draft. */
export function loadedDocument(path: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(({ uri }) =>
    uri.scheme === "file" ? uri.fsPath === path : uri.toString() === path,
  );
}

/** Undefined if it cannot be opened as text. */
export function openFile(path: string): Thenable<vscode.TextDocument | undefined> {
  return vscode.workspace.openTextDocument(path).then(undefined, () => undefined);
}

/** After a reload, a draft whose tab is behind another has no document yet. */
export async function draftDocument(path: string): Promise<vscode.TextDocument | undefined> {
  const uri = [...draftTabs().values()].find((draft) => draft.toString() === path);
  return uri && (loadedDocument(path) ?? (await vscode.workspace.openTextDocument(uri)));
}

export function hasDigest(document: vscode.TextDocument, digest: string): boolean {
  return createHash("sha256").update(document.getText()).digest("hex") === digest;
}

/** A document has one kind of line ending, and gives it to whatever is inserted. */
export function withEndingsOf(document: vscode.TextDocument, text: string): string {
  return text.replace(/\r\n?|\n/g, document.eol === vscode.EndOfLine.CRLF ? "\r\n" : "\n");
}

/** VS Code refuses this if the document changes from now on. Check it with no `await` between. */
export function setText(document: vscode.TextDocument, text: string): Thenable<boolean> {
  const present = document.getText().toWellFormed(); // as the engine was given it
  const { start, end, inserted } = smallestEdit(present, withEndingsOf(document, text));
  const range = new vscode.Range(document.positionAt(start), document.positionAt(end));
  // For a document on show, applyEdit shrinks the edit further and can cut an emoji in half.
  const editor = vscode.window.visibleTextEditors.find((shown) => shown.document === document);
  if (editor) return editor.edit((builder) => builder.replace(range, inserted));
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, range, inserted);
  return vscode.workspace.applyEdit(edit);
}
