import * as vscode from "vscode";
import type { ConfigureWorkflow } from "../../../protocol.generated";
import { agentInWords, selectAgent } from "../../account/selecting";
import { keepKey } from "../../keys";
import type { Section, Services } from "../section";

export const workflows: Section = async function* (services) {
  const { engine } = services;
  const setup = await engine.call("workflow/setup", {});
  const { selection } = await engine.call("account/standing", {});
  yield {
    type: "text",
    text: "A workflow on a server can answer in place of the local agent. It gets your message and its context, and can only propose patches and commands. Your team server's workflows need nothing here.",
  };
  yield {
    type: "row",
    label: "Agent",
    detail: agentInWords(selection),
    buttons: [{ label: "Select Agent", act: () => selectAgent(services) }],
  };
  yield { type: "heading", text: "Workflow server" };
  const text = (name: string, label: string, detail: string, value: string | null) => {
    return { name, label, detail, value: value ?? "", isLine: true };
  };
  yield {
    type: "form",
    label: "Save workflow",
    fields: [
      text("address", "Address", "Of a Handrail or L2M server.", setup.address),
      text("id", "Workflow id", "Leave it empty to go by the webhook path.", setup.workflow_id),
      text("path", "Webhook path", "Used when there is no id.", setup.webhook_path),
      {
        name: "timeout",
        label: "Timeout",
        detail: "In seconds, for the whole reply.",
        value: setup.timeout,
      },
    ],
    act: ({ address, id, path, timeout }) =>
      configure(services, {
        address: address?.trim(),
        workflow_id: id?.trim(),
        webhook_path: path?.trim(),
        timeout: Number(timeout),
      }),
  };
  yield {
    type: "toggle",
    label: "Stream replies",
    detail: "Shows nodes and text as they come. Turn it off if a proxy breaks streams.",
    checked: setup.streaming,
    act: ({ checked }) => configure(services, { streaming: checked === "true" }),
  };
  if (!setup.address) return;
  const forget = { label: "Forget Key", act: () => configure(services, { key: "" }) };
  yield {
    type: "row",
    label: "API key",
    detail: `${setup.has_key ? "A" : "No"} key is stored for ${setup.address}.`,
    buttons: [
      { label: setup.has_key ? "Replace Key" : "Add Key", act: () => askKey(services) },
      ...(setup.has_key ? [forget] : []),
    ],
  };
};

/** The key is typed into VS Code's own input, and never passes through a webview. */
async function askKey(services: Services): Promise<string | undefined> {
  const key = await vscode.window.showInputBox({
    title: "Key for the workflow server",
    password: true,
    ignoreFocusOut: true,
  });
  return key?.trim() ? configure(services, { key }) : undefined;
}

async function configure({ context, engine }: Services, change: ConfigureWorkflow) {
  const { key_store, to_keep, to_forget } = await engine.call("workflow/configure", {
    ...change,
    can_keep: true,
  });
  for (const name of to_forget) await keepKey(context.secrets, name, undefined);
  for (const [name, key] of Object.entries(to_keep)) await keepKey(context.secrets, name, key);
  await engine.renewKeys();
  if (!change.key) return "Saved.";
  return key_store
    ? `The key is in ${key_store}.`
    : "The system has no key store, so VS Code keeps the key, and the CLI cannot use it.";
}
