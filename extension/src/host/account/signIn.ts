// Signing in and out. Each function gives the words to show, or nothing if the user backed out.

import * as vscode from "vscode";
import type { LoggedIn } from "../../protocol.generated";
import { keepTeamKeys } from "../keys";
import { withoutLinks } from "../notices";
import { setting } from "../settings";
import type { Services } from "../settingsPage/section";
import { selectOrganization } from "./selecting";

const WAYS = [
  { label: "Sign in with the browser", way: withBrowser },
  { label: "Paste a personal API key", way: withKey },
];

export async function signIn(services: Services): Promise<string | undefined> {
  const { context, engine } = services;
  // An address that the engine refuses can be corrected right here.
  const known = await engine.call("account/standing", {}).catch(() => undefined);
  const address = await vscode.window.showInputBox({
    title: "Address of your team server",
    placeHolder: "https://handrail.example.com",
    value: setting("teamServer") ?? known?.address ?? "",
    ignoreFocusOut: true,
  });
  if (!address) return undefined;
  const picked = await vscode.window.showQuickPick(WAYS, {
    title: "Sign in",
    ignoreFocusOut: true,
  });
  const outcome = await picked?.way(services, address);
  if (!outcome) return undefined;
  await keepTeamKeys(context.secrets, outcome.to_keep);
  await engine.renewKeys();
  if (outcome.needs_organization) await selectOrganization(services);
  return outcome.text;
}

export async function signOut({ context, engine }: Services): Promise<string> {
  const { text } = await engine.call("account/logout", {});
  await keepTeamKeys(context.secrets, {});
  await engine.renewKeys();
  return text;
}

async function withBrowser({ engine }: Services, address: string): Promise<LoggedIn | undefined> {
  const { url, user_code } = await engine.call("account/login", { address });
  void vscode.env.openExternal(vscode.Uri.parse(url, true));
  const title = withoutLinks(`Approve at ${url} if it shows the code ${user_code}.`);
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    (_, cancellation) => {
      cancellation.onCancellationRequested(() => engine.call("account/cancel_login", {}));
      return engine.call("account/await_login", { can_keep: true }).catch((error: unknown) => {
        if (cancellation.isCancellationRequested) return undefined;
        throw error;
      });
    },
  );
}

/** The key is typed into VS Code's own input, and never passes through a webview. */
async function withKey({ engine }: Services, address: string): Promise<LoggedIn | undefined> {
  const key = await vscode.window.showInputBox({
    title: "Personal API key",
    prompt: "Make one in the portal, under Account.",
    password: true,
    ignoreFocusOut: true,
  });
  return key ? engine.call("account/use_key", { address, key, can_keep: true }) : undefined;
}
