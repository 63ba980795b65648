import { basename, join } from "node:path";
import * as vscode from "vscode";
import type { AttachmentItem } from "../../protocol.generated";
import type { Engine } from "../engine";
import { workspaceFolders } from "../folders";
import { inform } from "../notices";
import { ProblemError } from "../problem";

/** The dialog itself asks before a file is replaced. What was saved is never opened. */
export async function saveAttachment(engine: Engine, chat: string, { id, name }: AttachmentItem) {
  const chosen = await vscode.window.showSaveDialog({
    title: "Download Attachment",
    defaultUri: vscode.Uri.file(join(workspaceFolders()[0], basename(name))),
  });
  if (!chosen) return;
  if (chosen.scheme !== "file")
    throw new ProblemError("Nothing was downloaded. Choose a place on the project's machine.");
  const { path } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Downloading the attachment" },
    () => engine.mutate("attachment/save", { chat, id, path: chosen.fsPath, overwrite: true }),
  );
  inform(`Saved ${path}.`);
}
