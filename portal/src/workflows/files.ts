// Workflow files. The server reads them, since it knows their encodings and their shape.

import { api } from "../api/client";
import { documentOf } from "./draft";
import type { WorkflowDocument } from "./graph";

/** Null if no file is chosen. */
export async function importFile(org: string): Promise<WorkflowDocument | null> {
  const file = await chooseFile();
  if (!file) return null;
  const body = { content: await base64Of(file) };
  return documentOf((await api("POST /api/orgs/{org}/workflows/import", { org, body })).document);
}

export function download(address: string, name = ""): void {
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
}

/** For what the server does not have. */
export function exportDraft(draft: WorkflowDocument): void {
  const file = new Blob([JSON.stringify(draft, null, 2), "\n"], { type: "application/json" });
  const address = URL.createObjectURL(file);
  download(address, `${draft.name || "workflow"} (unsaved).json`);
  URL.revokeObjectURL(address);
}

function chooseFile(): Promise<File | undefined> {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: ".json" });
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => resolve(input.files?.[0]);
    input.click();
  });
}

function base64Of(file: File): Promise<string> {
  const reader = new FileReader();
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve((reader.result as string).split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}
