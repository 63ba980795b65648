import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { ProviderView } from "../api/generated";
import { ask } from "../ui/dialogs";
import { Check, type Entries, Field, Select } from "../ui/forms";

type Kind = ProviderView["kind"];

export const KINDS: Record<Kind, string> = {
  anthropic: "Anthropic",
  openai: "OpenAI",
  gemini: "Google Gemini",
  openrouter: "OpenRouter",
  ollama: "Ollama",
  "openai-compatible": "OpenAI-compatible",
};
/** These have no usual address, and may need no key. */
const SELF_HOSTED: Partial<Record<string, string>> = {
  ollama: "http://models.example.com:11434",
  "openai-compatible": "https://models.example.com/v1",
};

export function addProvider(org: string) {
  function does(entries: Entries) {
    const given = (name: string) => entries.text(name) || null;
    const body = {
      kind: entries.text("kind") as Kind,
      name: given("name"),
      base_url: given("base_url"),
      key: given("key"),
    };
    return api("POST /api/orgs/{org}/providers", { org, body });
  }
  return ask("Add a provider", { verb: "Add provider", does }, <NewProviderFields />);
}

function NewProviderFields() {
  const [kind, setKind] = useState("anthropic");
  const example = SELF_HOSTED[kind];
  return (
    <>
      <Select label="Provider" name="kind" choices={Object.entries(KINDS)} changed={setKind} />
      <Field
        label="API key"
        name="key"
        type="password"
        autocomplete="new-password"
        optional={!!example}
        hint="It is stored encrypted, and never shown again."
      />
      <Field
        label="Address"
        name="base_url"
        type="url"
        optional={!example}
        placeholder={example ?? "The vendor's own"}
      />
      <Field
        label="Name"
        name="name"
        optional
        placeholder={kind}
        pattern="[a-z0-9][a-z0-9\-]*"
        hint="Part of its models' names. Lower-case letters, digits and hyphens."
      />
    </>
  );
}

export function editProvider(
  org: string,
  { name, kind, base_url, has_key, enabled }: ProviderView,
) {
  function does(entries: Entries) {
    const key = entries.text("key") || (entries.checked("forget") ? null : undefined);
    const body = { base_url: entries.text("base_url"), key, enabled: entries.checked("enabled") };
    return api("PATCH /api/orgs/{org}/providers/{provider}", { org, provider: name, body });
  }
  return ask(
    `Edit ${name}`,
    { verb: "Save", does },
    <>
      <Field label="Address" name="base_url" type="url" initial={base_url} />
      <Field
        label="API key"
        name="key"
        type="password"
        autocomplete="new-password"
        optional
        hint={has_key && "Leave it empty to keep the stored one. A new address needs it again."}
      />
      {has_key && SELF_HOSTED[kind] && <Check label="Forget the stored key" name="forget" />}
      <Check label="Turned on" name="enabled" initial={enabled} />
    </>,
  );
}
