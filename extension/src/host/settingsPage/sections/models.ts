import * as vscode from "vscode";
import { providerOf } from "../../../modelIds";
import type { ProviderState } from "../../../protocol.generated";
import type { Block } from "../../../pageMessages";
import { keepKey } from "../../keys";
import { describe } from "../../problem";
import { modelChoice } from "../../settings";
import { modelInUse } from "../../terms";
import type { Act, Section, Services } from "../section";

export const models: Section = async function* (services) {
  const { engine } = services;
  const { providers } = await engine.call("provider/list", {});
  const inUse = await engine.call("model/choose", await modelInUse(engine)).then(
    ({ model }) => model,
    (error: unknown) => describe(error).text,
  );
  yield {
    type: "row",
    label: "Model in use",
    detail: inUse,
    buttons: [{ label: "Choose Default", act: () => chooseDefault(services) }],
  };
  const { summary } = await engine.call("caps/read", {});
  yield { type: "row", label: "Spending caps", detail: `${summary} Change them under Usage.` };
  yield { type: "heading", text: "Providers" };
  for (const provider of providers) yield providerRow(provider, services);
};

function providerRow(provider: ProviderState, services: Services): Block<Act> {
  const { title, key, key_variable, needs_key, base_url } = provider;
  const source = {
    variable: `The key comes from ${key_variable}.`,
    editor: "The key is in VS Code's secret storage.",
    stored: "The key is stored for every Handrail client.",
    none: needs_key ? "No key." : "A key is optional.",
  }[key ?? "none"];
  const buttons: { label: string; act: Act }[] = [];
  // A variable would win over whatever is typed.
  if (key !== "variable")
    buttons.push({ label: key ? "Replace Key" : "Add Key", act: () => askKey(provider, services) });
  if (key === "editor")
    buttons.push({ label: "Forget Key", act: () => forget(provider, services) });
  buttons.push({ label: "Set Address", act: () => askAddress(provider, services) });
  const detail = base_url ? `${source} Address: ${base_url}` : source;
  return { type: "row", label: title, detail, buttons };
}

async function chooseDefault({ engine }: Services): Promise<string | undefined> {
  const listing = await engine.call("model/list", modelChoice());
  if (!listing.models.length)
    return ["No model was found. Add a key or start a local server.", ...listing.problems].join(
      " ",
    );
  const model = await vscode.window.showQuickPick(
    listing.models.map(({ id }) => id),
    { title: "Default model", placeHolder: listing.problems[0] },
  );
  if (!model) return undefined;
  await engine.call("setup/save", { provider: providerOf(model), model });
  const { model: inUse } = await engine.call("model/choose", await modelInUse(engine));
  if (inUse === model) return `The default is ${model}.`;
  return (
    `The default is ${model}, but the chat's model menu, its profile, handrail.model or ` +
    `HANDRAIL_MODEL comes first and names ${inUse}.`
  );
}

/** The key is typed into VS Code's own input, and never passes through a webview. */
async function askKey({ name, title }: ProviderState, { context, engine }: Services) {
  const key = await vscode.window.showInputBox({
    title: `Key for ${title}`,
    password: true,
    ignoreFocusOut: true,
  });
  if (!key) return undefined;
  const { key_store } = await engine.call("key/save", { provider: name, key });
  await keepKey(context.secrets, name, key_store ? undefined : key.trim());
  await engine.renewKeys();
  return key_store
    ? `The key is in ${key_store}.`
    : "The system has no key store, so VS Code keeps the key. For the CLI, run `handrail setup`.";
}

async function forget({ name }: ProviderState, { context, engine }: Services) {
  await keepKey(context.secrets, name, undefined);
  await engine.renewKeys();
  return "The key is forgotten.";
}

async function askAddress({ name, title, base_url }: ProviderState, { engine }: Services) {
  const address = await vscode.window.showInputBox({
    title: `Address of ${title}`,
    prompt: "Your key and your code go to this address. Leave it empty for the usual one.",
    value: base_url ?? "",
    ignoreFocusOut: true,
  });
  if (address === undefined) return undefined;
  await engine.mutate("provider/address", { provider: name, base_url: address.trim() || null });
  return "Saved.";
}
