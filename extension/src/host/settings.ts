import * as vscode from "vscode";
import type { ModelChoice } from "../protocol.generated";

/** All of these have machine scope, so a workspace cannot set them. Empty means unset. */
export function setting(
  name: "enginePath" | "dataFolder" | "model" | "baseUrl" | "teamServer",
): string | null {
  return vscode.workspace.getConfiguration("handrail").get<string>(name)?.trim() || null;
}

export function modelChoice(): ModelChoice {
  return { model: setting("model"), base_url: setting("baseUrl") };
}
