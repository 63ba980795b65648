// Where the engine's machine has no key store, keys typed into the editor stay in the editor.

import type * as vscode from "vscode";

const NAME = "providerKeys";

/** By provider. */
export async function keptKeys(secrets: vscode.SecretStorage): Promise<Record<string, string>> {
  return JSON.parse((await secrets.get(NAME)) ?? "{}") as Record<string, string>;
}

/** `undefined` forgets the key. */
export async function keepKey(
  secrets: vscode.SecretStorage,
  provider: string,
  key: string | undefined,
): Promise<void> {
  await secrets.store(NAME, JSON.stringify({ ...(await keptKeys(secrets)), [provider]: key }));
}

/** They replace those for any team server. The engine names each after its address. */
export async function keepTeamKeys(
  secrets: vscode.SecretStorage,
  keys: Record<string, string>,
): Promise<void> {
  const others = Object.entries(await keptKeys(secrets)).filter(
    ([name]) => !name.startsWith("team "),
  );
  await secrets.store(NAME, JSON.stringify({ ...Object.fromEntries(others), ...keys }));
}
