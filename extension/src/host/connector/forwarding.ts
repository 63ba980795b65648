// In a remote window the broker is on the other machine, and a connector dials only loopback.

import { hostname } from "node:os";
import * as vscode from "vscode";

const FORWARDED = `connectorPorts:${hostname()}`;
const LOOPBACK = /^http:\/\/(?:127\.0\.0\.1|localhost):(\d+)\/?$/;

interface Ports {
  remote: number;
  local: number;
}

/** The port on the user's own machine, or undefined if VS Code can offer only a web address. */
export async function forward(remote: number, memory: vscode.Memento): Promise<number | undefined> {
  const local = await localPort(remote);
  await memory.update(FORWARDED, local && ({ remote, local } satisfies Ports));
  return local;
}

/** A forwarded port ends with its window. */
export async function forwardAgain(memory: vscode.Memento): Promise<void> {
  const ports = vscode.env.remoteName ? memory.get<Ports>(FORWARDED) : undefined;
  if (ports && (await localPort(ports.remote)) !== ports.local)
    throw new Error(
      `Port ${ports.remote} is no longer forwarded to ${ports.local}. If no other window ` +
        "forwards it there, pair the connector again.",
    );
}

export async function forgetForwarding(memory: vscode.Memento): Promise<void> {
  await memory.update(FORWARDED, undefined);
}

async function localPort(remote: number): Promise<number | undefined> {
  // In a browser, asking could publish the port at a web address, which no connector would dial.
  if (vscode.env.uiKind === vscode.UIKind.Web) return undefined;
  const address = await vscode.env.asExternalUri(vscode.Uri.parse(`http://127.0.0.1:${remote}`));
  const port = LOOPBACK.exec(address.toString(true))?.[1];
  return port ? Number(port) : undefined;
}
