import * as vscode from "vscode";
import { registerCommands } from "../native/commands";
import { inform } from "../notices";
import { describe } from "../problem";
import type { Services } from "../settingsPage/section";
import { openFolder, updateFolder } from "./folder";
import { forwardAgain } from "./forwarding";
import { offerClosed, pair, unpair } from "./pairing";

export function registerConnector(
  services: Services,
  log: vscode.LogOutputChannel,
  onChange: () => void,
) {
  const complain = (error: unknown) => log.warn(`Browser connector: ${describe(error).text}`);
  const tell = (said: string | undefined) => {
    if (said) inform(said);
    onChange();
  };
  updateFolder(services).catch(complain);
  forwardAgain(services.context.globalState).catch(complain);
  return registerCommands({
    openConnectorFolder: () => openFolder(services).then(onChange),
    unpairConnector: async () => tell(await unpair(services)),
    pairConnector: async () => {
      tell(await pair(services));
      offerClosed(services.engine).then(onChange, complain);
    },
  });
}
