import * as vscode from "vscode";
import { ProblemError } from "./problem";

export function foldersOnDisk(): string[] {
  const open = vscode.workspace.workspaceFolders ?? [];
  return open.filter(({ uri }) => uri.scheme === "file").map(({ uri }) => uri.fsPath);
}

/** At least one of those. The first decides which engine serves the window. */
export function workspaceFolders(): [string, ...string[]] {
  const [first, ...rest] = foldersOnDisk();
  if (first !== undefined) return [first, ...rest];
  const cause = vscode.workspace.workspaceFolders?.length
    ? "This workspace is virtual"
    : "No folder is open";
  throw new ProblemError(`${cause}. Open a folder on disk for Handrail to work in.`, [
    "openFolder",
  ]);
}
