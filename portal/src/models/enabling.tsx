import { dollars } from "@extension/dollars";
import { count } from "@extension/words";
import { api } from "../api/client";
import type { ModelOverrides, ModelView } from "../api/generated";
import { ask } from "../ui/dialogs";
import { type Entries, Field, Select } from "../ui/forms";
import { useLoad } from "../ui/loading";
import { Callout } from "../ui/notices";
import { readPages } from "../ui/paging";
import { Named } from "../ui/Table";

const price = (amount: number | null) => (amount === null ? "Unknown" : `${dollars(amount)} / M`);

export const MODEL_COLUMNS = {
  Model: ({ id }: ModelView) => <Named name={id} />,
  "Context window": ({ context_window }: ModelView) =>
    context_window?.toLocaleString() ?? "Unknown",
  "Input price": ({ input_price }: ModelView) => price(input_price),
  "Output price": ({ output_price }: ModelView) => price(output_price),
};

const NUMBERS = [
  ["input_price", "Input price"],
  ["output_price", "Output price"],
  ["cached_input_price", "Cached input price"],
  ["cache_write_price", "Cache write price"],
  ["context_window", "Context window"],
  ["max_output_tokens", "Output limit"],
] as const;

/** With `old`, changes what was chosen for it. */
export function enableModel(org: string, provider: string, old?: ModelView) {
  function does(entries: Entries) {
    const numbers = Object.fromEntries(NUMBERS.map(([name]) => [name, entries.number(name)]));
    const tools = (entries.text("tools") || null) as ModelOverrides["tools"];
    const body = { ...old?.chosen, ...numbers, tools, name: old?.name ?? entries.text("name") };
    return api("PUT /api/orgs/{org}/providers/{provider}/models", { org, provider, body });
  }
  return ask(
    old ? `Edit ${old.id}` : `Enable a model of ${provider}`,
    { verb: old ? "Save" : "Enable", does },
    <>
      {!old && <Offered org={org} provider={provider} />}
      <details open={!!old}>
        <summary>Prices and limits</summary>
        <div class="stack">
          <p class="hint">
            Prices are US dollars for a million tokens. What you leave empty comes from the provider
            and Handrail's price list. Budgets need a price.
          </p>
          <div class="pair">
            {NUMBERS.map(([name, label]) => (
              <Field
                label={label}
                name={name}
                type="number"
                min={0}
                step="any"
                optional
                initial={old?.chosen[name]}
              />
            ))}
          </div>
          <Select
            label="Tool calls"
            name="tools"
            optional
            initial={old?.chosen.tools}
            choices={[
              ["", "As the provider reports"],
              ["native", "Native"],
              ["text", "Written as text"],
            ]}
          />
        </div>
      </details>
    </>,
  );
}

function Offered({ org, provider }: { org: string; provider: string }) {
  const read = (offset: number) =>
    api("GET /api/orgs/{org}/providers/{provider}/offers", { org, provider, offset, limit: 200 });
  const { value: offers, problem } = useLoad(() => readPages(read));
  const names = offers?.items.map(({ name }) => name);
  const hint = names
    ? `It lists ${count(names.length, "model")}. Pick one, or type any name that it accepts.`
    : !problem && "Asking the provider for its models…";
  return (
    <>
      <Field label="Model" name="name" suggestions={names ?? []} hint={hint} />
      {problem && <Callout tone="warning">{problem}</Callout>}
    </>
  );
}
