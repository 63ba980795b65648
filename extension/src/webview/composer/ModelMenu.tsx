import type { Setup } from "../../messages";
import { nameOf, providerOf } from "../../modelIds";
import type { ModelInfo, ModelListing } from "../../protocol.generated";
import { Icon } from "../controls/Icon";
import { type Entry, Menu } from "../controls/Menu";
import { tell } from "../host";

interface Props {
  setup: Setup;
  models: ModelListing | null;
}

export function ModelMenu({ setup: { model, isDefaultModel }, models }: Props) {
  const byProvider = Map.groupBy(models?.models ?? [], ({ id }) => providerOf(id));
  const entries: Entry[] = [
    {
      label: "Default",
      detail: (isDefaultModel && model) || "The model in your settings",
      chosen: isDefaultModel,
      pick: () => tell({ type: "model", model: null }),
    },
    ...[...byProvider].flatMap(([provider, offered]) =>
      offered.map((info, index) => ({
        heading: index ? undefined : provider,
        label: nameOf(info.id),
        detail: facts(info),
        chosen: !isDefaultModel && info.id === model,
        pick: () => tell({ type: "model", model: info.id }),
      })),
    ),
    {
      heading: models ? "More" : "Looking for models…",
      label: "Set up models…",
      detail: models?.problems.join(" "),
      pick: () => tell({ type: "remedy", remedy: "models" }),
    },
  ];
  const name = nameOf(model) || "No model";
  return (
    <Menu
      label={`Model: ${name}`}
      title={model || name}
      entries={entries}
      onOpen={() => tell({ type: "listModels" })}
    >
      <span class="clipped">{name}</span>
      <Icon name="down" />
    </Menu>
  );
}

export function EffortMenu({ setup, models }: Props) {
  const efforts = models?.models.find(({ id }) => id === setup.model)?.efforts ?? [];
  if (!efforts.length) return null;
  const current = efforts.find((effort) => effort === setup.effort) ?? null;
  const entries = [null, ...efforts].map((effort) => ({
    heading: effort ? undefined : "Reasoning effort",
    label: effort ?? "default",
    chosen: effort === current,
    pick: () => tell({ type: "effort", effort }),
  }));
  return (
    <Menu label={`Effort: ${current ?? "default"}`} entries={entries}>
      <span class="clipped">{current ?? "Effort"}</span>
      <Icon name="down" />
    </Menu>
  );
}

function facts({ local, context_window, input_price, output_price }: ModelInfo): string {
  const priced = !local && input_price !== null && output_price !== null;
  return [
    local && "local",
    context_window && `${Math.round(context_window / 1000).toLocaleString()}k context`,
    priced && `$${input_price} in, $${output_price} out per million`,
  ]
    .filter(Boolean)
    .join(" · ");
}
