import * as vscode from "vscode";
import { providerOf } from "../modelIds";
import type { ModelChoice } from "../protocol.generated";
import type { Engine } from "./engine";

/** All of these have machine scope, so a workspace cannot set them. Empty means unset. */
export function setting(
  name: "enginePath" | "dataFolder" | "model" | "baseUrl" | "teamServer",
): string | null {
  return vscode.workspace.getConfiguration("handrail").get<string>(name)?.trim() || null;
}

export function modelChoice(): ModelChoice {
  return { model: setting("model"), base_url: setting("baseUrl") };
}

/** The choice in the composer's menu comes before the settings. */
export async function modelInUse(engine: Engine): Promise<ModelChoice> {
  const { model } = await engine.call("choices/read", {});
  return model ? withAddress(engine, model) : modelChoice();
}

export async function withAddress(engine: Engine, model: string): Promise<ModelChoice> {
  const settings = modelChoice();
  if (!settings.base_url) return { model };
  // That address is the default provider's, and another's key must not reach it.
  const usual = await engine.call("model/choose", settings).catch(() => undefined);
  return usual && providerOf(usual.model) === providerOf(model)
    ? { ...settings, model }
    : { model };
}
