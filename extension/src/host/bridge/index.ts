// Puts one window's bridge together.

import { randomBytes } from "node:crypto";
import * as vscode from "vscode";
import { foldersOnDisk } from "../folders";
import type { Launcher } from "../locate";
import { watchClient } from "./client";
import { Jobs } from "./jobs";
import { answerer } from "./operations";
import { Registration } from "./registry";
import { listen } from "./server";
import { onTurnedOff, turnOffEverywhere } from "./siblings";
import { Terminals } from "./terminals";

export { turnOffEverywhere };

export interface Bridge {
  readonly ready: Promise<void>;
  openTerminal(): Promise<void>;
  /** It can fail to start, and another window can turn it off. */
  readonly isClosed: boolean;
  /** In every window of this editor. */
  turnOff(): void;
  /** The window closes or reloads, and its terminals may live on. */
  leave(): void;
}

export function openBridge(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
  locateEngine: () => Launcher,
): Bridge {
  const windowId = randomBytes(4).toString("hex");
  const token = randomBytes(32).toString("hex");
  const { version: extensionVersion } = context.extension.packageJSON as { version: string };
  const startedAt = Date.now();
  const jobs = new Jobs(log);
  const terminals = new Terminals(context, log, locateEngine, publish);
  const client = watchClient(publish);
  let siblings: { dispose(): void } | undefined;
  let registration: Registration | undefined;
  let isOpen = true;

  const describe = () => ({
    windowId,
    name: vscode.workspace.name ?? "",
    folders: foldersOnDisk(),
    workspaceFile: vscode.workspace.workspaceFile?.fsPath ?? null,
    remoteName: vscode.env.remoteName ?? null,
    connected: client.isConnected(),
    appName: vscode.env.appName,
    vscodeVersion: vscode.version,
    extensionVersion,
    pid: process.pid,
    startedAt,
  });
  const answer = answerer({ windowId, extensionVersion, describe, jobs, terminals, log });
  const server = listen(token, answer);
  const folderChanges = vscode.workspace.onDidChangeWorkspaceFolders(publish);

  const ready = server.port.then((port) => {
    if (!isOpen) return;
    siblings = onTurnedOff(context, withdraw);
    const record = () => ({ ...describe(), terminals: terminals.processes(), port, token });
    registration = new Registration(windowId, record, log);
    log.info(`The editor bridge of window ${windowId} listens on 127.0.0.1:${port}.`);
  });
  ready.catch((error: unknown) => {
    close();
    log.error(`The editor bridge did not start: ${String(error)}`);
  });

  function publish(): void {
    if (isOpen) registration?.publish();
  }

  function close(): void {
    isOpen = false;
    server.close();
    jobs.close();
    for (const part of [terminals, client, folderChanges, siblings]) part?.dispose();
  }

  function withdraw(): void {
    close();
    registration?.remove();
  }

  return {
    ready,
    openTerminal: () => ready.then(() => terminals.open()),
    get isClosed() {
      return !isOpen;
    },
    turnOff() {
      if (!isOpen) return;
      withdraw();
      turnOffEverywhere(context);
    },
    leave() {
      if (isOpen && terminals.processes().length) registration?.retire();
      else registration?.remove();
      close();
    },
  };
}
