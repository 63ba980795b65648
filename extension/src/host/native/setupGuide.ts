// The walkthrough's pages are in media/setup, so it needs neither an engine nor a network.

import * as vscode from "vscode";
import type { Engine } from "../engine";
import { installEngine } from "../installer";
import { inform } from "../notices";
import { offering } from "../problem";
import { modelInUse } from "../terms";
import { registerCommands } from "./commands";

type Step = "engine" | "model";

export function registerSetupGuide(
  context: vscode.ExtensionContext,
  engine: Engine,
  log: vscode.LogOutputChannel,
  refresh: () => void,
): vscode.Disposable {
  const { executeCommand } = vscode.commands;
  const guide = `${context.extension.id}#setup`;
  /** A step is ticked when its key becomes true. */
  const setFound = (step: Step, found: boolean) =>
    executeCommand("setContext", `handrail.${step}Found`, found);

  async function untick(step: Step): Promise<void> {
    await setFound(step, false);
    // This also makes VS Code load its walkthroughs, and may fail while it does. Were they not
    // loaded beforehand, the first attempt to open ours would show another.
    await executeCommand("welcome.markStepIncomplete", `${guide}#${step}`).then(undefined, String);
  }

  let installing: Thenable<boolean> | undefined;

  /** False if the user has cancelled it. */
  function install(): Thenable<boolean> {
    const { Notification: location } = vscode.ProgressLocation;
    const options = { location, title: "Installing the Handrail engine", cancellable: true };
    return vscode.window.withProgress(options, async (_, cancellation) => {
      const abort = new AbortController();
      cancellation.onCancellationRequested(() => abort.abort());
      try {
        await installEngine(context, log, abort.signal);
      } catch (error) {
        if (!abort.signal.aborted) throw error;
      } finally {
        installing = undefined;
      }
      return !abort.signal.aborted;
    });
  }

  async function checkEngine(): Promise<void> {
    await engine.status();
    await setFound("engine", true);
  }

  async function checkModel(): Promise<void> {
    const { version } = await engine.status();
    const { model } = await engine
      .call("model/choose", await modelInUse(engine))
      .catch(offering("settings"));
    await setFound("model", true);
    inform(`Handrail ${version} will use ${model}.`);
  }

  async function offerModels(): Promise<void> {
    const text = "The Handrail engine is installed. Next, choose a model.";
    if (await vscode.window.showInformationMessage(text, "Open Models and Keys"))
      await executeCommand("handrail.openSettings", "models");
  }

  return registerCommands({
    async installEngine() {
      if (installing || !(await (installing = install()))) return;
      refresh();
      await checkEngine();
      // Having no model yet is the next step, and no failure of the install.
      await checkModel().catch(() => void offerModels());
    },
    async openSetupGuide() {
      await untick("engine"); // what worked once may be the very thing that is broken now
      await untick("model");
      await executeCommand("workbench.action.openWalkthrough", guide, false);
    },
    async checkSetup() {
      await checkEngine();
      await checkModel();
    },
  });
}
