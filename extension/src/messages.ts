// What the extension host and the webview say to each other.
//
// The webview never names a path or a command for the host to act on. It repeats an id that the
// host gave out, or points into one of the engine's items, which the host then reads for itself.

import type {
  Cap,
  ChatEvent,
  ChatListing,
  Choices,
  ContextPreview,
  FileDiff,
  FollowUp,
  Gap,
  ModelListing,
  Profile,
  Restored,
  Snapshot,
  StartTask,
  WorktreeSummary,
  PromptInfo,
} from "./protocol.generated";

export type Remedy = "retry" | "install" | "models" | "settings" | "log" | "openFolder" | "newChat";

export interface Problem {
  text: string;
  remedies: Remedy[];
}

export type Access = NonNullable<StartTask["access"]>;
export type ItemEvent = Exclude<ChatEvent, Gap>;

/** An attachment or a pinned file, as the composer shows it. */
export interface Chip {
  id: string;
  kind: "file" | "folder" | "selection" | "paste" | "image" | "pinned";
  label: string;
  tooltip: string;
  /** A data: address. */
  thumbnail?: string;
}

export interface Mention {
  id: string;
  shown: string;
  isFolder: boolean;
}

/** What answers in place of the local agent. */
export interface RemoteAgent {
  name: string;
  isWorkflow: boolean;
}

/** What the next task would start with. */
export interface Setup {
  /** Empty if there is none. */
  model: string;
  isDefaultModel: boolean;
  effort: Choices["effort"];
  access: Access;
  ideContext: boolean;
  reviewContext: boolean;
  pinned: Chip[];
  profile: string | null;
  profiles: Profile[];
  /** The provider for which the next task has a key of its own. */
  keyFor: string | null;
  inWorktree: boolean;
  /** An organization is selected or a workflow server set, so there may be agents to choose from. */
  hasAgents: boolean;
  /** It answers new chats. */
  agent: RemoteAgent | null;
}

export type WorktreeAct = "review" | "merge" | "undoMerge" | "remove";
export type FactDecision = "accept" | "edit" | "reject";
export type Reversal = "undo" | "redo" | "rewind";

/** Lines of an answer, less the `indent` that a list or a quotation puts before them. */
export interface CodeBlock {
  item: number;
  line: number;
  lines: number;
  indent: number;
}

/** `client` is this window, as the engine names a controller. */
export type FeedMessage =
  | { type: "snapshot"; chat: string | undefined; snapshot: Snapshot; client: string }
  | { type: "earlier"; snapshot: Snapshot }
  | { type: "events"; events: ItemEvent[] };

export type ToWebview =
  | FeedMessage
  | { type: "subagent"; card: string; message: FeedMessage }
  | { type: "disconnected" }
  | { type: "changes"; task: string; files: FileDiff[]; notCovered: string[] }
  | { type: "draft"; text: string }
  | { type: "insert"; text: string }
  | { type: "mentions"; query: string; mentions: Mention[] }
  | { type: "screenshot"; name: string; address: string | null }
  | { type: "prompts"; prompts: PromptInfo[] }
  | { type: "sent"; accepted: boolean }
  | { type: "unanswered"; id: number }
  | { type: "focus" }
  | { type: "state"; state: Partial<HostState> };

/** What the page shows just as the host last gave it. Null, since JSON drops an undefined field. */
export interface HostState {
  problem: Problem | null;
  trusted: boolean;
  setup: Setup | null;
  /** The chat's latest task, the access that it runs or ran with, and its agent. */
  latest: { task: string; access: Access; agent: RemoteAgent | null } | null;
  worktree: WorktreeSummary | null;
  models: ModelListing | null;
  activeFile: string;
  chips: Chip[];
  chats: ChatListing | null;
  preview: ContextPreview | null;
  reversed: { kind: Reversal; outcome: Restored } | null;
}

interface Requests {
  ready: object;
  remedy: { remedy: Remedy };
  trust: object;

  openChat: { chat: string | null };
  searchChats: { query: string };
  renameChat: { chat: string; title: string };
  deleteChat: { chat: string };
  earlier: { before: number };

  send: { prompt: string; followUp?: FollowUp["mode"] };
  reviewed: { send: boolean };
  resume: object;
  raiseCap: { cap: Cap["name"]; suggested: number };
  approvePlan: object;
  pause: object;
  stop: object;
  takeControl: object;
  answer: { id: number; digest: string; approve: boolean; always: boolean };
  answerQuestion: { id: number; answer: string };
  decideFact: { fact: string; action: FactDecision };
  showApproval: { id: number };
  showPatched: { id: number; file: number };
  saveAttachment: { id: number };
  workflowSettings: object;
  watch: object;

  editFollowUp: { id: number; text?: string; mode?: FollowUp["mode"] };
  removeFollowUp: { id: number };
  sendFollowUp: { id: number };

  inWorktree: { on: boolean };
  readWorktree: object;
  worktree: { act: WorktreeAct };

  compact: object;
  resetMemory: object;
  openSubagent: { card: string; chat: string };
  closeSubagent: { card: string };
  openEvidence: { chat: string; id: number };

  openReference: { item: number; start: number; end: number };
  copyCode: CodeBlock;
  insertCode: CodeBlock;

  readChanges: { task: string };
  openChange: { task: string; file: number };
  review: { task: string };
  reverse: { kind: Reversal; task: string };
  settleReversal: { how: "merge" | "takeBack" | "dismiss" };

  typed: { text: string };
  typedAside: { chat: string; field: string; text: string };
  keepWords: { chat: string; text: string };
  findMentions: { query: string };
  listPrompts: object;
  attachMention: { id: string };
  attachSelection: object;
  attachPaste: { text: string };
  attachImage: { name: string; mediaType: string; data: string };
  readScreenshot: { name: string };
  attachScreenshot: { name: string };
  detach: { id: string };
  restorePaste: { id: string };
  pin: { id: string };
  pinActiveFile: object;
  unpin: { id: string };

  selectAgent: object;
  listModels: object;
  model: { model: string | null };
  effort: { effort: Choices["effort"] };
  access: { access: Access };
  profile: { profile: string | null };
  taskKey: { on: boolean };
  ideContext: { on: boolean };
  reviewContext: { on: boolean };
}

export type ToHost = { [T in keyof Requests]: { type: T } & Requests[T] }[keyof Requests];
export type Handlers = { [T in keyof Requests]: (request: Requests[T]) => unknown };
