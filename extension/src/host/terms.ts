// The composer's choices, as the fields of a task.

import { providerOf } from "../modelIds";
import type { Choices, Profile, StartTask } from "../protocol.generated";
import type { Engine } from "./engine";
import { modelChoice, withAddress } from "./settings";

export type Mode = NonNullable<Profile["access"]>;
export type ChosenTerms = Pick<StartTask, "profile" | "model" | "base_url" | "effort"> & {
  access: Mode;
};

export function modeOf(choices: Choices, profile: Profile | undefined): Mode {
  return choices.access ?? profile?.access ?? "ask";
}

/** A field that is given beats the profile's, so the editor's defaults make way for the profile. */
export async function chosenTerms(engine: Engine, choices: Choices): Promise<ChosenTerms> {
  const { profiles } = choices.profile ? await engine.call("profile/list", {}) : { profiles: [] };
  const profile = profiles.find(({ name }) => name === choices.profile);
  const { model, effort } = choices;
  const keepsProvider =
    profile?.model && providerOf(model ?? profile.model) === providerOf(profile.model);
  return {
    ...(keepsProvider ? { model } : model ? await withAddress(engine, model) : modelChoice()),
    profile: choices.profile,
    effort,
    access: modeOf(choices, profile),
  };
}
