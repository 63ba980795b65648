import * as vscode from "vscode";
import type { Engine } from "../engine";
import { withoutLinks } from "../notices";
import { setting } from "../settings";

const SILENCED = "containerWarningSilenced";

/** Says where history lives, the first time that a window in a container uses the engine. */
export function warnOfContainer(engine: Engine, memory: vscode.Memento): vscode.Disposable {
  const listening = engine.onConnectionChanged(async () => {
    if (!engine.connected || !inContainer() || setting("dataFolder") || memory.get(SILENCED))
      return;
    listening.dispose();
    const { data_folder } = await engine.call("settings/places", {});
    const picked = await vscode.window.showWarningMessage(
      withoutLinks(
        `Handrail keeps your chats in ${data_folder}. ` +
          "Rebuilding this container erases them, unless the data folder is on a volume.",
      ),
      "Choose Folder",
      "Don't Show Again",
    );
    if (picked === "Choose Folder")
      await vscode.commands.executeCommand("handrail.openSettings", "configuration");
    else if (picked) await memory.update(SILENCED, true);
  });
  return listening;
}

function inContainer(): boolean {
  const { REMOTE_CONTAINERS, CODESPACES } = process.env;
  const named = vscode.env.remoteName?.endsWith("-container") ?? false;
  return named || [REMOTE_CONTAINERS, CODESPACES].includes("true");
}
