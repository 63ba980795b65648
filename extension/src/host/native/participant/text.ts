import * as vscode from "vscode";
import { fenced } from "../../fenced";

// VS Code joins neighbouring Markdown of the same kind. Ours allows icons and the model's does
// not, so a code fence or a comment that the model leaves open cannot swallow an approval.
const ours = () => new vscode.MarkdownString("\n\n", true);

/** A paragraph in which nothing is markup. */
export function plain(text: string): vscode.MarkdownString {
  const escaped = text.replace(/[!-/:-@[-`{-~]/g, "\\$&").replace(/\s+/g, " ");
  return ours().appendMarkdown(`${escaped.trim()}\n\n`);
}

export function codeBlock(text: string, language: string): vscode.MarkdownString {
  return ours().appendMarkdown(fenced(text, language));
}
