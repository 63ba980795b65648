import * as vscode from "vscode";
import type { Engine } from "../engine";
import { confirm, inform, withoutLinks } from "../notices";
import { registerCommands } from "./commands";

const DISMISSED = "dismissedFormerRoots";
const RECONCILE = "Reconcile Moved Root";

/** Offers the record of this folder's former path, the first time that the window uses the engine. */
export function registerMoves(engine: Engine, memory: vscode.Memento): vscode.Disposable {
  const listening = engine.onConnectionChanged(async () => {
    if (!engine.connected) return;
    listening.dispose();
    const dismissed = memory.get<string[]>(DISMISSED, []);
    const former = (await formerRoots(engine)).filter((root) => !dismissed.includes(root));
    if (!former.length) return;
    const picked = await vscode.window.showInformationMessage(
      withoutLinks(`Was this folder moved from ${former.join(" or ")}? Handrail has its chats.`),
      RECONCILE,
      "No",
    );
    if (picked === RECONCILE) await vscode.commands.executeCommand("handrail.reconcileMovedRoot");
    else if (picked) await memory.update(DISMISSED, [...dismissed, ...former]);
  });
  const commands = registerCommands({ reconcileMovedRoot: () => reconcile(engine) });
  return vscode.Disposable.from(listening, commands);
}

async function formerRoots(engine: Engine): Promise<string[]> {
  return (await engine.call("chat/list", { limit: 1 })).moved_from;
}

async function reconcile(engine: Engine): Promise<void> {
  const former = await formerRoots(engine);
  const prompt = { title: RECONCILE, placeHolder: "This folder's full former path" };
  let old_root = former[0];
  if (former.length > 1) old_root = await vscode.window.showQuickPick(former, prompt);
  else old_root ??= await vscode.window.showInputBox(prompt);
  if (!old_root) return;
  const detail =
    `The chats, undo data and memory of ${old_root} come here. ` +
    "Trust and consents are reset, and unfinished work stays paused.";
  const question = "Reconcile the moved root?";
  if (!(await confirm(question, detail, "Reconcile"))) return;
  await engine.mutate("chat/adopt", { old_root });
  inform("This folder has its chats again.");
}
