// The editor's state as it is. The caps only spare the wire: the engine ranks, bounds and redacts.

import * as vscode from "vscode";
import type { EditorContext, SelectionAttachment } from "../../protocol.generated";
import { diagnosticsOf } from "./diagnostics";
import { pathOf } from "./draftUris";
import { filesInTabs } from "./tabs";

const MAX_SELECTION_CHARACTERS = 1_000_000;
const MAX_TABS = 200;

export function editorContext(): EditorContext {
  const editor = currentEditor();
  const active = editor?.document.uri;
  const tabs = filesInTabs().slice(0, MAX_TABS);
  const diagnosed = vscode.languages.getDiagnostics().map(([uri]) => uri);
  // Those in view come first, so that the cap never costs them their diagnostics.
  const files = [...(active ? [active] : []), ...tabs, ...diagnosed];
  return {
    active_file: (active && pathOf(active)) ?? null,
    language: editor?.document.languageId ?? "plaintext",
    cursor_line: (editor?.selection.active.line ?? 0) + 1,
    selection: editor ? selectionOf(editor) : null,
    open_tabs: tabs.map((uri) => uri.fsPath),
    diagnostics: diagnosticsOf(files.filter((uri) => uri.scheme === "file")),
  };
}

/** The output panel and Handrail's own diffs count as editors too, and are passed over. */
export function currentEditor(): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [activeTextEditor, ...visibleTextEditors].find(
    (editor) => editor && ["file", "untitled"].includes(editor.document.uri.scheme),
  );
}

function selectionOf({ document, selection }: vscode.TextEditor): SelectionAttachment | null {
  if (selection.isEmpty) return null;
  const { start, end } = selection;
  const text = document.getText(selection);
  // Cut between lines: the engine cannot recognise half a secret.
  const cut = text.lastIndexOf("\n", MAX_SELECTION_CHARACTERS) + 1;
  return {
    type: "selection",
    path: pathOf(document.uri) ?? document.fileName,
    start_line: start.line + 1,
    end_line: end.character === 0 ? end.line : end.line + 1,
    text: text.length > MAX_SELECTION_CHARACTERS ? text.slice(0, cut) : text,
    problem: "",
  };
}
