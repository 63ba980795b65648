// The code blocks of answers.

import type { CodeBlock } from "../../messages";
import { currentEditor } from "../editor/context";
import { ProblemError } from "../problem";

export function codeIn(answer: string, { line, lines, indent }: CodeBlock): string {
  const unindented = (text: string) =>
    text.slice(0, indent).replace(/^[\s>]+/, "") + text.slice(indent);
  return answer
    .split(/\r\n?|\n/)
    .slice(line, line + lines)
    .map(unindented)
    .join("\n");
}

export async function insertAtCursor(code: string): Promise<void> {
  const editor = currentEditor();
  if (!(await editor?.edit((edit) => edit.replace(editor.selection, code)))) {
    throw new ProblemError("No editor can take the code. Put the cursor in a file and try again.");
  }
}
