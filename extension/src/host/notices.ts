// VS Code's notifications, dialogs and labels, in which text from elsewhere stays text.

import * as vscode from "vscode";

export function inform(text: string): void {
  void vscode.window.showInformationMessage(withoutLinks(text));
}

export function warn(text: string): void {
  void vscode.window.showWarningMessage(withoutLinks(text));
}

export async function confirm(question: string, detail: string, button: string): Promise<boolean> {
  return !!(await vscode.window.showWarningMessage(question, { modal: true, detail }, button));
}

/** A notification would turn `[text](command:...)` in a file name or an error into a link. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

/** In a label, `$(name)` would start an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}
