// The workflow that is being edited, with its steps to undo.

import { Cell } from "../ui/cell";
import { laidOut, type Workflow, type WorkflowDocument } from "./graph";
import { keep, unsaved } from "./unsaved";

const MOST_STEPS = 200;

interface State {
  document: WorkflowDocument;
  past: WorkflowDocument[];
  future: WorkflowDocument[];
  /** The version that it began from: 0 if the workflow was never saved. */
  base: number;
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

  /** Changes of one gesture, such as a drag or typing in a field, are undone together. */
  change(document: WorkflowDocument, gesture?: string): void {
    const { past } = this.state.value;
    const goesOn = gesture !== undefined && gesture === this.gesture;
    const steps = goesOn ? past : [...past, this.document].slice(-MOST_STEPS);
    this.set({ document, past: steps, future: [] });
    this.gesture = gesture;
  }

  endGesture(): void {
    this.gesture = undefined;
  }

  undo(): void {
    const { past, future } = this.state.value;
    const document = past.at(-1);
    if (document)
      this.set({ document, past: past.slice(0, -1), future: [this.document, ...future] });
  }

  redo(): void {
    const { past, future } = this.state.value;
    const [document, ...later] = future;
    if (document) this.set({ document, past: [...past, this.document], future: later });
  }

  /** What was typed while it was being saved is still a change. */
  wasSaved(document: WorkflowDocument, version: number): void {
    this.saved = document;
    this.set({ base: version });
  }

  /** It can be undone. */
  revertTo(workflow: Workflow): void {
    const document = documentOf(workflow);
    this.change(document);
    this.wasSaved(document, workflow.version);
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
