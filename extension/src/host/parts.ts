// What the parts of the extension offer each other. `extension.ts` puts them together.

import type * as vscode from "vscode";
import type { EditorContext, StartTask } from "../protocol.generated";

export type Attachment = NonNullable<StartTask["attachments"]>[number];

/** The chat view. */
export interface Panel {
  /** The chat on show. */
  readonly chat: string | undefined;
  /** Shows the view and focuses the message box. */
  reveal(): Promise<void>;
  /** Shows a chat, or the home, where typing starts one. No task is disturbed. */
  open(chat: string | undefined): Promise<void>;
  /** Adds to the message being written. */
  attach(attachment: Attachment): Promise<void>;
  pin(path: string): Promise<void>;
  /** Starts a task in a new chat, with the composer's model and choices, and shows it. */
  ask(prompt: string, attachments: Attachment[], readOnly: boolean): Promise<void>;
  stop(): void;
  /** Shows the view, and does this to the chat on show. */
  control(act: "pause" | "resume" | "takeControl" | "compact" | "resetMemory"): Promise<void>;
  /** Asks for a key that only the next task uses. */
  askForKey(): Promise<void>;
  /** Reads the engine's state anew, as after a change of settings. */
  refresh(): void;
}

/** What happens in editors and terminals. */
export interface Editing extends vscode.Disposable {
  /** The active file, selection, tabs and diagnostics, as they are. The engine bounds them. */
  context(): EditorContext;
  /** Shows the diff of an open approval without taking the focus, until it is answered. */
  showApproval(chat: string, id: number, fileOfPatch?: string): Promise<void>;
  /** Shows a task's changes as a multi-file diff; by default those of the latest task with any. */
  review(chat: string | undefined, task?: string): Promise<void>;
  /** Shows what is unmerged in the chat's worktree, and gives the version that was shown. */
  reviewWorktree(chat: string): Promise<string>;
  /** Shows the record of a step in a read-only document. */
  showEvidence(chat: string, id: number): Promise<void>;
  /** Shows the chat's running command in a terminal. */
  watch(chat: string | undefined): Promise<void>;
}
