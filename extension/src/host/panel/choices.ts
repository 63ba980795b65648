import { basename } from "node:path";
import type { Access, Chip } from "../../messages";
import { isWorkflow } from "../../modelIds";
import type { Choices, ModelInfo, Profile, Selection } from "../../protocol.generated";
import type { Engine } from "../engine";
import { offering, ProblemError } from "../problem";
import { modelChoice } from "../settings";
import { modeOf } from "../terms";
import { FullAccess } from "./access";
import { PathIds } from "./pathIds";
import { TaskKey } from "./taskKey";
import type { ChatView } from "./view";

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

  /** Finds the default model anew. Having none is a problem only if nothing else would answer. */
  async load(): Promise<void> {
    const choices = await this.read();
    try {
      this.selection = (await this.engine.call("account/standing", {})).selection;
      this.hasWorkflowServer = !!(await this.engine.call("workflow/setup", {})).address;
      this.profiles = (await this.engine.call("profile/list", {})).profiles;
      this.defaultModel = (await this.engine.call("model/choose", modelChoice())).model;
    } catch (error) {
      this.defaultModel = modelChoice().model ?? "";
      const answers = choices.model ?? this.profileOf(choices)?.model ?? this.selection?.agent;
      if (!answers) offering("models", "retry")(error);
    } finally {
      this.show(choices);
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
    this.show(choices);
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
    const choices = await this.read();
    if (this.full.granted || modeOf(choices, this.profileOf(choices)) !== "read-only") return;
    await this.change({ access: "ask" });
  }

  /** What the profile sets replaces earlier choices. Later ones beat it. */
  async chooseProfile(name: string | null): Promise<void> {
    const profile = this.profiles.find((offered) => offered.name === name);
    if (profile?.access) this.full.withdraw();
    await this.change({
      profile: profile?.name ?? null,
      ...(profile?.model && { model: null, effort: null }),
      ...(profile?.effort && { effort: null }),
      ...(profile?.access && { access: null }),
    });
  }

  async useKey(on: boolean): Promise<void> {
    if (on) await this.key.request(this.modelOf(await this.read()));
    else this.key.forget();
    this.show(await this.read());
  }

  async useWorktree(on: boolean): Promise<void> {
    this.inWorktree = on;
    this.show(await this.read());
  }

  modelOf(choices: Choices): string {
    return choices.model ?? this.profileOf(choices)?.model ?? this.defaultModel;
  }

  async pin(path: string): Promise<void> {
    await this.change({ pinned: [...new Set([...(await this.read()).pinned, path])] });
  }

  async unpin(id: string): Promise<void> {
    const path = this.pins.pathOf(id);
    await this.change({ pinned: (await this.read()).pinned.filter((other) => other !== path) });
  }

  show(choices: Choices): void {
    const chip = (path: string): Chip => {
      return { id: this.pins.idOf(path), kind: "pinned", label: basename(path), tooltip: path };
    };
    const profile = this.profileOf(choices);
    const agent = this.selection?.agent;
    this.view.show({
      setup: {
        model: this.modelOf(choices),
        isDefaultModel: !choices.model,
        effort: choices.effort ?? profile?.effort ?? null,
        access: this.full.granted ? "full" : modeOf(choices, profile),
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

  private profileOf({ profile }: Choices): Profile | undefined {
    return this.profiles.find(({ name }) => name === profile);
  }
}
