// The only part of the bridge that activation loads. The rest is a bundle of its own.

import { createRequire } from "node:module";
import * as vscode from "vscode";
import { locateEngine } from "../locate";
import { registerCommands } from "../native/commands";
import { confirm, inform } from "../notices";
import { ProblemError } from "../problem";
import type * as bundle from "./index";

const SETTING = "handrail.bridge.enabled";
const UNTRUSTED = "The editor bridge does not run in Restricted Mode. Trust this workspace first.";

export function registerBridge(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  const { workspace } = vscode;
  let bridge: bundle.Bridge | undefined;

  // Its scope makes VS Code ignore it in the settings of a workspace and of a dev container.
  function isEnabled(): boolean {
    const settings = workspace.getConfiguration();
    return settings.get(SETTING) === true && settings.inspect(SETTING)?.globalValue === true;
  }

  const isRunning = () => bridge?.isClosed === false;

  function follow(): void {
    if (isEnabled() && workspace.isTrusted) {
      bridge ??= load().openBridge(context, log, () => locateEngine(context, log));
      return;
    }
    bridge?.turnOff();
    bridge = undefined;
    const variables = context.environmentVariableCollection;
    if (variables.get("PATH")) variables.clear();
  }

  async function set(value: true | undefined): Promise<void> {
    const write = (written: true | undefined) =>
      workspace.getConfiguration().update(SETTING, written, vscode.ConfigurationTarget.Global);
    await write(value);
    // While remote settings name it, VS Code writes there, where it has no effect.
    if (isEnabled() !== Boolean(value)) {
      await write(undefined);
      await write(value);
    }
    if (!isRunning()) bridge = undefined;
    follow();
  }

  async function enable(): Promise<void> {
    await set(true);
    if (!workspace.isTrusted) throw new ProblemError(UNTRUSTED);
    await bridge?.ready;
    inform(
      "The editor bridge is on. Programs that run as you can now run code in trusted windows. " +
        "Try `handrail editor info` in a new terminal.",
    );
  }

  async function disable(): Promise<void> {
    load().turnOffEverywhere(context); // first, since the settings may not be writable
    await set(undefined);
  }

  async function openTerminal(): Promise<void> {
    if (!workspace.isTrusted) throw new ProblemError(UNTRUSTED);
    if (!isRunning()) {
      const detail = "Programs that run as you could then run code in trusted windows.";
      const question = "Turn on the editor bridge?";
      if (!(await confirm(question, detail, "Turn On"))) return;
      await set(true);
    }
    await bridge?.openTerminal();
  }

  follow();
  return vscode.Disposable.from(
    workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration(SETTING) && follow(),
    ),
    workspace.onDidGrantWorkspaceTrust(follow),
    registerCommands({
      enableBridge: enable,
      disableBridge: disable,
      openConnectedTerminal: openTerminal,
    }),
    { dispose: () => bridge?.leave() },
  );
}

function load(): typeof bundle {
  return createRequire(__filename)("./bridge.js") as typeof bundle;
}
