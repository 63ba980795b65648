// How the hunks that await review look in an editor.

import * as vscode from "vscode";
import type { PendingHunk } from "../../protocol.generated";
import { fenced } from "../fenced";

const HOVER_CHARACTERS = 10_000;

const color = (id: string) => new vscode.ThemeColor(id);

export class HunkMarks implements vscode.Disposable {
  private readonly added = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: color("diffEditor.insertedLineBackground"),
    // High-contrast themes have no such background.
    borderWidth: "0 0 0 2px",
    borderStyle: "solid",
    borderColor: color("editorGutter.addedBackground"),
    overviewRulerColor: color("editorOverviewRuler.addedForeground"),
  });
  private readonly removed = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderWidth: "1px 0 0 0",
    borderStyle: "dashed",
    borderColor: color("editorGutter.deletedBackground"),
  });

  draw(editor: vscode.TextEditor, hunks: PendingHunk[]): void {
    const added: vscode.DecorationOptions[] = [];
    const removed: vscode.DecorationOptions[] = [];
    for (const hunk of hunks) {
      const hoverMessage = new vscode.MarkdownString(
        fenced(hunk.diff.slice(0, HOVER_CHARACTERS).trimEnd(), "diff"),
      );
      let line = hunk.line - 1;
      let previous = "";
      for (const sign of signs(hunk)) {
        const { range } = editor.document.lineAt(Math.min(line, editor.document.lineCount - 1));
        if (sign === "+") added.push({ range, hoverMessage });
        if (sign === "-" && previous !== "-") removed.push({ range, hoverMessage });
        if (sign !== "-") line++;
        previous = sign;
      }
    }
    // Where lines were replaced, the added ones show the diff already.
    const covered = new Set(added.map(({ range }) => range.start.line));
    editor.setDecorations(this.added, added);
    editor.setDecorations(
      this.removed,
      removed.map((mark) => (covered.has(mark.range.start.line) ? { range: mark.range } : mark)),
    );
  }

  dispose(): void {
    this.added.dispose();
    this.removed.dispose();
  }
}

export function lensesFor(document: vscode.TextDocument, hunk: PendingHunk): vscode.CodeLens[] {
  const { range } = document.lineAt(Math.min(hunk.line, document.lineCount) - 1);
  const count = (sign: string) => signs(hunk).filter((each) => each === sign).length;
  const tooltip = `Handrail's change: ${count("+")} added, ${count("-")} removed`;
  const lens = (title: string, command: string) =>
    new vscode.CodeLens(range, { title, command, tooltip, arguments: [hunk.id] });
  return [lens("Keep", "handrail.keepHunk"), lens("Undo", "handrail.undoHunk")];
}

/** The first character of each line of the diff, from its first change on. */
function signs({ diff }: PendingHunk): string[] {
  const all = diff.split("\n").map((line) => line.charAt(0));
  return Array.from(
    all
      .join("")
      .replace(/[^-+ ]/g, "")
      .trim(),
  );
}
