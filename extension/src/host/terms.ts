// The composer's choices, as the fields of a task. The engine says what they come to.

import type {
  Choices,
  ModelChoice,
  ResolvedTerms,
  ResolveTerms,
  StartTask,
} from "../protocol.generated";
import type { Engine } from "./engine";
import { modelChoice } from "./settings";

export type Mode = ResolvedTerms["access"];
export type ChosenTerms = Pick<StartTask, "profile" | "model" | "base_url" | "effort"> & {
  access: Mode;
};

export async function chosenTerms(engine: Engine, choices: Partial<Choices>): Promise<ChosenTerms> {
  const { profile } = choices;
  const asked: ResolveTerms = {
    given: modelChoice(),
    is_default: true,
    profile,
    model: choices.model,
    effort: choices.effort,
    access: choices.access,
  };
  const { model, base_url, effort, access } = await engine.call("terms/resolve", asked);
  return { profile, model, base_url, effort, access };
}

export async function modelInUse(engine: Engine): Promise<ModelChoice> {
  const choices = await engine.call("choices/read", {});
  const { model, base_url, profile } = await chosenTerms(engine, choices);
  return { model, base_url, profile };
}
