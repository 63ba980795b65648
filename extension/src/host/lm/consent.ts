// VS Code asks for consent only on behalf of providers that use a proposed API, so Handrail asks.

import * as vscode from "vscode";
import { confirm } from "../notices";

const SETTING = "extensionsThatMayUseModels";
/** The stable API does not promise to say who asks. All who are not named share one answer. */
export const UNNAMED = "unknown";
const NOT_ONE_EXTENSION = new Map([
  ["core", "VS Code itself"],
  [UNNAMED, "every extension"],
]);

export class Consents {
  private readonly asking = new Map<string, Promise<boolean>>();

  /** A refusal holds until the window is reloaded, so an extension that retries cannot nag. */
  async given(asker: string): Promise<boolean> {
    if (allowed().includes(asker)) return true;
    const answer = this.asking.get(asker) ?? ask(asker);
    this.asking.set(asker, answer);
    const isGiven = await answer.catch((error: unknown) => {
      this.asking.delete(asker); // the settings could not be written, which is no refusal
      throw error;
    });
    if (isGiven) this.asking.delete(asker);
    return isGiven;
  }
}

export function refusal(asker: string): Error {
  return vscode.LanguageModelError.NoPermissions(
    `${asker} may not use Handrail's models. To let it, add it to the setting handrail.${SETTING}.`,
  );
}

function allowed(): string[] {
  return vscode.workspace.getConfiguration("handrail").get<string[]>(SETTING, []);
}

async function ask(asker: string): Promise<boolean> {
  const who = NOT_ONE_EXTENSION.get(asker) ?? `the extension ${asker}`;
  const detail =
    "Its requests are paid for with your keys, within Handrail's spending caps. " +
    `To take this back, remove it from the setting handrail.${SETTING}.`;
  const question = `Let ${who} use Handrail's models?`;
  if (!(await confirm(question, detail, "Allow"))) return false;
  await vscode.workspace
    .getConfiguration("handrail")
    .update(SETTING, [...allowed(), asker], vscode.ConfigurationTarget.Global);
  return true;
}
