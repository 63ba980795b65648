// The managed folder, from which the user's browser loads the connector that this extension carries.

import { readFile } from "node:fs/promises";
import { hostname } from "node:os";
import * as vscode from "vscode";
import type { Services } from "../settingsPage/section";

const CARRIED = "dist/connector";
// VS Code keeps this state for all remote machines together.
const PREPARED = `connectorFolder:${hostname()}`;
const REMOTE =
  "This folder is on the remote machine. If your browser runs on another, copy the folder there " +
  "now and after each update, or install Handrail there and run `handrail connector folder`.";

export async function openFolder(services: Services): Promise<void> {
  const { path, steps } = await prepare(services);
  const isRemote = vscode.env.remoteName !== undefined;
  if (!isRemote) await vscode.commands.executeCommand("revealFileInOS", vscode.Uri.file(path));
  const numbered = steps.map((step, index) => `${index + 1}. ${step}`).join("\n");
  const detail = [path, numbered, ...(isRemote ? [REMOTE] : [])].join("\n\n");
  const title = "The browser connector is ready to load";
  if (await vscode.window.showInformationMessage(title, { modal: true, detail }, "Copy Path"))
    await vscode.env.clipboard.writeText(path);
}

/** Starts no engine, unless the folder was prepared from another build. */
export async function updateFolder(services: Services): Promise<void> {
  const prepared = services.context.globalState.get(PREPARED);
  if (prepared !== undefined && prepared !== (await carriedBuild(services.context)))
    await prepare(services);
}

async function prepare({ context, engine }: Services) {
  const source = context.asAbsolutePath(CARRIED);
  const folder = await engine.call("connector/folder", { source });
  await context.globalState.update(PREPARED, await carriedBuild(context));
  return folder;
}

function carriedBuild(context: vscode.ExtensionContext): Promise<string> {
  return readFile(context.asAbsolutePath(`${CARRIED}/build.txt`), "utf8");
}
