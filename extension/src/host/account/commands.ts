import * as vscode from "vscode";
import { registerCommands } from "../native/commands";
import { inform } from "../notices";
import type { Services } from "../settingsPage/section";
import { selectAgent, selectOrganization } from "./selecting";
import { signIn, signOut } from "./signIn";

export function registerAccountCommands(services: Services, onChange: () => void) {
  const command = (act: (services: Services) => Promise<string | undefined>) => async () => {
    const said = await act(services).finally(onChange);
    if (said) inform(said);
  };
  return vscode.Disposable.from(
    services.engine.onAccountChanged(onChange),
    registerCommands({
      signIn: command(signIn),
      signOut: command(signOut),
      selectOrganization: command(selectOrganization),
      selectAgent: command(selectAgent),
    }),
  );
}
