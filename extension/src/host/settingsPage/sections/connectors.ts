import * as vscode from "vscode";
import { revealed } from "../../../revealed";
import { unpair } from "../../connector/pairing";
import type { Section } from "../section";

const EVENTS_SHOWN = 20;

export const connectors: Section = async function* (services) {
  const { engine } = services;
  const command = (label: string, name: string) => ({
    label,
    act: () => vscode.commands.executeCommand(`handrail.${name}`),
  });
  const { paired, folder, is_offer_open, problem } = await engine.call("connector/status", {});
  if (problem) yield { type: "warning", text: problem };
  yield {
    type: "text",
    text:
      "The browser connector uses a chat page in your own browser as a model. Cookies stay in " +
      "the browser, and usage is estimated. The site's terms must allow automation.",
  };
  yield {
    type: "row",
    label: "Connector folder",
    detail: folder ?? "Load it once into Chrome, Edge or Brave.",
    buttons: [command("Open Folder", "openConnectorFolder")],
  };
  yield {
    type: "row",
    label: "Pairing",
    detail: is_offer_open
      ? "A pairing value is waiting to be pasted into the connector."
      : "Copies a value to paste into the connector. It works once, and expires.",
    buttons: [command("Pair", "pairConnector"), { label: "Check Again", act: () => undefined }],
  };
  yield { type: "heading", text: "Paired" };
  if (!paired.length) yield { type: "text", text: "None yet." };
  for (const { site, title, origin, models, state, advice } of paired)
    yield {
      type: "row",
      label: revealed(title),
      detail: revealed(
        [advice ? `${state}: ${advice}` : state, origin, models.join(", ")].join("\n"),
      ),
      buttons: [{ label: "Unpair", act: () => unpair(services, site) }],
    };
  const { columns, rows } = await engine.call("connector/diagnostics", {});
  if (!rows.length) return;
  yield { type: "heading", text: "Diagnostics" };
  yield { type: "text", text: "They hold no prompts or replies, and stay on this machine." };
  const latest = rows.slice(0, EVENTS_SHOWN).map((cells) => ({ cells, buttons: [] }));
  yield { type: "table", label: "Diagnostics", columns, rows: latest };
};
