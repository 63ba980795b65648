import { basename } from "node:path";
import type { Access, Chip } from "../../messages";
import { isWorkflow } from "../../modelIds";
import type { Choices, ModelInfo, Profile, Selection } from "../../protocol.generated";
import type { Engine } from "../engine";
import { offering, ProblemError } from "../problem";
import { modelChoice } from "../settings";
import { chosenTerms, type ChosenTerms } from "../terms";
import { FullAccess } from "./access";
import { PathIds } from "./pathIds";
import { TaskKey } from "./taskKey";
import type { ChatView } from "./view";

/** What was chosen, and what that comes to. */
export interface Chosen {
  choices: Choices;
  terms: ChosenTerms;
}

/** The composer's menus. The engine keeps what was chosen, and others may change it there. */
export class ComposerChoices {
  readonly full: FullAccess;
  readonly key = new TaskKey();
  inWorktree = false;
  private profiles: Profile[] = [];
  private readonly pins = new PathIds();
  private models: ModelInfo[] = [];
  private defaultModel = "";
  private selection: Selection | undefined;
  private hasWorkflowServer = false;

  constructor(
    private readonly engine: Engine,
    private readonly view: ChatView,
  ) {
    this.full = new FullAccess(engine);
  }

  read(): Promise<Choices> {
    return this.engine.call("choices/read", {});
  }

  async resolve(known?: Choices): Promise<Chosen> {
    const choices = known ?? (await this.read());
    return { choices, terms: await chosenTerms(this.engine, choices) };
  }

  /** Finds the default model anew. Having none is a problem only if nothing else would answer. */
  async load(): Promise<void> {
    const chosen = await this.resolve(await this.read()).catch(offering("models", "retry"));
    try {
      this.selection = (await this.engine.call("account/standing", {})).selection;
      this.hasWorkflowServer = !!(await this.engine.call("workflow/setup", {})).address;
      this.profiles = (await this.engine.call("profile/list", {})).profiles;
      this.defaultModel = (await this.engine.call("model/choose", modelChoice())).model;
    } catch (error) {
      this.defaultModel = modelChoice().model ?? "";
      const needsDefault =
        this.modelOf(chosen.terms) === this.defaultModel && !chosen.choices.model;
      if (needsDefault && !this.selection?.agent) offering("models", "retry")(error);
    } finally {
      this.show(chosen);
    }
  }

  async listModels(): Promise<void> {
    const models = await this.engine.call("model/list", modelChoice());
    this.models = models.models;
    this.view.show({ models });
  }

  async change(change: Partial<Choices>): Promise<void> {
    const choices = { ...(await this.read()), ...change };
    await this.engine.call("choices/save", { choices });
    this.show(await this.resolve(choices));
  }

  async chooseModel(model: string | null): Promise<void> {
    if (model !== null && !this.models.some(({ id }) => id === model)) {
      throw new ProblemError(`${model} is no longer on offer. Choose another model.`);
    }
    await this.change({ model, effort: null });
  }

  async chooseAccess(access: Access): Promise<void> {
    if (access === "full") await this.full.request();
    else this.full.withdraw();
    await this.change(access === "full" ? {} : { access });
  }

  /** For carrying out a plan. */
  async leaveReadOnly(): Promise<void> {
    if (this.full.granted || (await this.resolve()).terms.access !== "read-only") return;
    await this.change({ access: "ask" });
  }

  async chooseProfile(name: string | null): Promise<void> {
    if (this.profiles.find((offered) => offered.name === name)?.access) this.full.withdraw();
    this.show(await this.resolve(await this.engine.call("choices/profile", { name })));
  }

  async useKey(on: boolean): Promise<void> {
    if (on) await this.key.request(this.modelOf((await this.resolve()).terms));
    else this.key.forget();
    this.show(await this.resolve());
  }

  async useWorktree(on: boolean): Promise<void> {
    this.inWorktree = on;
    this.show(await this.resolve());
  }

  modelOf(terms: ChosenTerms): string {
    return terms.model ?? this.defaultModel;
  }

  async pin(path: string): Promise<void> {
    await this.change({ pinned: [...new Set([...(await this.read()).pinned, path])] });
  }

  async unpin(id: string): Promise<void> {
    const path = this.pins.pathOf(id);
    await this.change({ pinned: (await this.read()).pinned.filter((other) => other !== path) });
  }

  show({ choices, terms }: Chosen): void {
    const chip = (path: string): Chip => {
      return { id: this.pins.idOf(path), kind: "pinned", label: basename(path), tooltip: path };
    };
    const agent = this.selection?.agent;
    this.view.show({
      setup: {
        model: this.modelOf(terms),
        isDefaultModel: !choices.model,
        effort: terms.effort ?? null,
        access: this.full.granted ? "full" : terms.access,
        ideContext: choices.ide_context,
        reviewContext: choices.review_context,
        pinned: choices.pinned.map(chip),
        profile: choices.profile,
        profiles: this.profiles,
        inWorktree: this.inWorktree,
        keyFor: this.key.provider,
        hasAgents: !!this.selection?.organization || this.hasWorkflowServer,
        agent: agent ? { name: agent.name, isWorkflow: isWorkflow(agent.id) } : null,
      },
    });
  }
}
