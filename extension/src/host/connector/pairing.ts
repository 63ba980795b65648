import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Engine } from "../engine";
import { confirm, withoutIcons } from "../notices";
import type { Services } from "../settingsPage/section";
import { forgetForwarding, forward } from "./forwarding";

const POLL_MILLISECONDS = 1000;

/** The value goes to the clipboard, and is shown nowhere. */
export async function pair({ context, engine }: Services): Promise<string | undefined> {
  const offer = await engine.call("connector/pair", {});
  let { value } = offer;
  if (vscode.env.remoteName) {
    await engine.call("connector/withdraw", {}); // the value must name the port on the other side
    const port = await forward(offer.port, context.globalState);
    if (!port && !(await goesOnUnforwarded(offer.port))) return undefined;
    ({ value } = await engine.call("connector/pair", { port }));
  }
  await vscode.env.clipboard.writeText(value);
  return `The pairing value is on the clipboard. ${offer.text}`;
}

/** Ends when the pairing value has been used, or has expired. */
export async function offerClosed(engine: Engine): Promise<void> {
  while (engine.connected && (await engine.call("connector/status", {})).is_offer_open)
    await sleep(POLL_MILLISECONDS);
}

export async function unpair({ context, engine }: Services, chosen?: string) {
  const { paired } = await engine.call("connector/status", {});
  let site = chosen;
  if (site === undefined && paired.length > 1) {
    const items = paired.map((each) => ({
      label: withoutIcons(each.title),
      description: each.site,
    }));
    site = (await vscode.window.showQuickPick(items, { title: "Unpair" }))?.description;
    if (site === undefined) return undefined;
  }
  const { text } = await engine.call("connector/unpair", { site });
  if (paired.length <= 1) await forgetForwarding(context.globalState);
  return text;
}

function goesOnUnforwarded(port: number) {
  const detail =
    "A connector talks only to its own computer, and this window can reach the remote machine " +
    "only at a web address. Pairing works if your browser runs on the remote machine itself, or " +
    `if you forward the port:\n\nssh -L ${port}:127.0.0.1:${port} HOST`;
  const title = "VS Code cannot forward the connector's port here";
  return confirm(title, detail, "Copy Anyway");
}
