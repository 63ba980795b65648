// Passes "off" on to the editor's other windows. In code-server a window does not hear of a
// change that another makes to the settings, and its port would stay open.

import { mkdirSync, watch, writeFileSync } from "node:fs";
import * as path from "node:path";
import type * as vscode from "vscode";

const SIGNAL_FILE = "bridge-turned-off";

export function turnOffEverywhere(context: vscode.ExtensionContext): void {
  writeFileSync(path.join(sharedFolder(context), SIGNAL_FILE), new Date().toISOString());
}

export function onTurnedOff(
  context: vscode.ExtensionContext,
  listener: () => void,
): { dispose(): void } {
  const watcher = watch(sharedFolder(context), (_, name) => {
    if (name === SIGNAL_FILE) listener();
  });
  watcher.on("error", () => watcher.close());
  return { dispose: () => watcher.close() };
}

function sharedFolder({ globalStorageUri }: vscode.ExtensionContext): string {
  mkdirSync(globalStorageUri.fsPath, { recursive: true });
  return globalStorageUri.fsPath;
}
