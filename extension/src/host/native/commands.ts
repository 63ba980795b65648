import * as vscode from "vscode";
import type { Remedy } from "../../messages";
import { withoutLinks } from "../notices";
import { describe } from "../problem";

/** A notification has nothing to try again, so that remedy has no button. */
const BUTTONS: Partial<Record<Remedy, { title: string; command: string }>> = {
  install: { title: "Install the Engine", command: "handrail.installEngine" },
  models: { title: "Open Setup Guide", command: "handrail.openSetupGuide" },
  settings: { title: "Open Setup Guide", command: "handrail.openSetupGuide" },
  log: { title: "Show Log", command: "handrail.showLog" },
  openFolder: { title: "Open Folder", command: "vscode.openFolder" },
};

/** Registers each as `handrail.NAME`. A failure becomes a notification with its remedies. */
export function registerCommands(
  handlers: Record<string, (...args: never[]) => unknown>,
): vscode.Disposable {
  const registered = Object.entries(handlers).map(([name, handler]) =>
    vscode.commands.registerCommand(`handrail.${name}`, async (...args: never[]) => {
      try {
        await handler(...args);
      } catch (error) {
        void notifyOf(error);
      }
    }),
  );
  return vscode.Disposable.from(...registered);
}

export function remedyButtons(remedies: Remedy[]): vscode.Command[] {
  return remedies.flatMap((remedy) => BUTTONS[remedy] ?? []);
}

async function notifyOf(error: unknown): Promise<void> {
  const { text, remedies } = describe(error);
  const buttons = remedyButtons(remedies);
  const picked = await vscode.window.showErrorMessage(withoutLinks(text), ...buttons);
  if (picked) await vscode.commands.executeCommand(picked.command);
}
