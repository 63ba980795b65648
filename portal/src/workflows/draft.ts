// The workflow that is being edited, with its steps to undo.

import { Cell } from "../ui/cell";
import { laidOut, type Workflow, type WorkflowDocument } from "./graph";
import { keep, unsaved } from "./unsaved";

const MOST_STEPS = 200;

interface Step {
  document: WorkflowDocument;
  /** The version that it began from: 0 if the workflow was never saved. */
  base: number;
}

interface State extends Step {
  past: Step[];
  future: Step[];
  isChanged: boolean;
}

export function documentOf({ name, description, graph }: WorkflowDocument): WorkflowDocument {
  return { name, description, graph: laidOut(graph) };
}

export class Draft {
  readonly state: Cell<State>;
  private saved: WorkflowDocument | null;
  private gesture?: string;

  /** With what this tab has kept of it. */
  constructor(
    readonly org: string,
    readonly id: string,
    saved: WorkflowDocument | null,
    version: number,
  ) {
    const kept = unsaved.value[id];
    const document = kept?.document ?? saved;
    if (!document)
      throw new Error("This workflow was never saved, and this tab has no draft of it.");
    this.saved = saved;
    const base = kept?.base ?? version;
    this.state = new Cell<State>({ document, past: [], future: [], base, isChanged: !!kept });
  }

  get document(): WorkflowDocument {
    return this.state.value.document;
  }

  get step(): Step {
    const { document, base } = this.state.value;
    return { document, base };
  }

  /** Changes of one gesture, such as a drag or typing in a field, are undone together. */
  change(document: WorkflowDocument, gesture?: string): void {
    const { past } = this.state.value;
    const goesOn = gesture !== undefined && gesture === this.gesture;
    const steps = goesOn ? past : [...past, this.step].slice(-MOST_STEPS);
    this.set({ document, past: steps, future: [] });
    this.gesture = gesture;
  }

  endGesture(): void {
    this.gesture = undefined;
  }

  undo(): void {
    const { past, future } = this.state.value;
    const step = past.at(-1);
    if (step) this.set({ ...step, past: past.slice(0, -1), future: [this.step, ...future] });
  }

  redo(): void {
    const { past, future } = this.state.value;
    const [step, ...later] = future;
    if (step) this.set({ ...step, past: [...past, this.step], future: later });
  }

  /** What was typed while it was being saved is still a change. */
  wasSaved({ document, base }: Step, version: number): void {
    const { past, future } = this.state.value;
    // A step with another base lacks somebody's changes, so saving it must still ask.
    const moved = (step: Step) => (step.base === base ? { ...step, base: version } : step);
    this.saved = document;
    this.set({ ...moved(this.step), past: past.map(moved), future: future.map(moved) });
  }

  /** It can be undone. */
  revertTo(workflow: Workflow): void {
    this.saved = documentOf(workflow);
    this.change(this.saved);
    this.set({ base: workflow.version });
  }

  private set(changes: Partial<State>): void {
    const state = { ...this.state.value, ...changes };
    const { document, base } = state;
    const isChanged = !isSame(document, this.saved);
    this.endGesture();
    keep(this.id, isChanged ? { org: this.org, base, document } : null);
    this.state.set({ ...state, isChanged });
  }
}

/** Quick, since a change shares with what was saved all that it leaves alone. */
function isSame(one: unknown, other: unknown): boolean {
  if (!(one instanceof Object && other instanceof Object) || one === other) return one === other;
  const keys = [...Object.keys(one), ...Object.keys(other)];
  return [...new Set(keys)].every((key) => isSame(Reflect.get(one, key), Reflect.get(other, key)));
}
