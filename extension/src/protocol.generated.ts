// Generated from src/handrail/protocol by scripts/generate-types. Do not edit.

export const PROTOCOL_VERSION = 1;

export const INSPECTORS = ["history", "memory", "evidence", "cost", "policy", "routing", "optimization", "pruning", "publication"] as const;

export interface Methods {
  "account/standing": { params: Params; result: Standing };
  "account/read": { params: Params; result: Account };
  "account/login": { params: BeginLogin; result: LoginPage };
  "account/await_login": { params: AwaitLogin; result: LoggedIn };
  "account/cancel_login": { params: Params; result: Empty };
  "account/use_key": { params: LoginWithKey; result: LoggedIn };
  "account/logout": { params: Params; result: LoggedOut };
  "account/agents": { params: Params; result: AgentListing };
  "account/select_organization": { params: SelectOrganization; result: Selection };
  "account/select_agent": { params: SelectAgent; result: Selection };
  "change/diff": { params: ShowDiff; result: TaskDiff };
  "change/undo": { params: Undo; result: Restored };
  "change/redo": { params: Redo; result: Restored };
  "change/texts": { params: ReadTexts; result: SomeTexts };
  "change/pending": { params: ListPending; result: PendingHunks };
  "change/keep": { params: KeepHunks; result: Empty };
  "chat/list": { params: ListChats; result: ChatListing };
  "chat/open": { params: OpenChat; result: Snapshot };
  "chat/close": { params: CloseChat; result: Empty };
  "chat/adopt": { params: AdoptChats; result: Empty };
  "chat/delete": { params: DeleteChat; result: Empty };
  "chat/rename": { params: RenameChat; result: Empty };
  "chat/compact": { params: ChangeMemory; result: Empty };
  "chat/reset": { params: ChangeMemory; result: Empty };
  "unsent/read": { params: ReadUnsent; result: Unsent };
  "unsent/save": { params: SaveUnsent; result: Empty };
  "choices/read": { params: Params; result: Choices };
  "choices/save": { params: SaveChoices; result: Empty };
  "choices/profile": { params: ChooseProfile; result: Choices };
  "connector/status": { params: Params; result: Connectors };
  "connector/pair": { params: PairConnector; result: PairingOffer };
  "connector/withdraw": { params: Params; result: Empty };
  "connector/unpair": { params: UnpairConnector; result: UnpairedConnectors };
  "connector/folder": { params: PrepareConnector; result: ConnectorFolder };
  "connector/diagnostics": { params: Params; result: ConnectorDiagnostics };
  "context/preview": { params: ContextRequest; result: ContextPreview };
  "context/find": { params: FindPaths; result: FoundPaths };
  "draft/begin": { params: BeginDraft; result: Empty };
  "draft/review": { params: Params; result: DraftReview };
  "draft/apply": { params: ApplyDrafts; result: DraftOutcomes };
  "draft/outcomes": { params: Params; result: DraftOutcomes };
  "draft/observe": { params: Params; result: DraftOutcomes };
  "editor/unsaved": { params: UnsavedFiles; result: Empty };
  "initialize": { params: Initialize; result: EngineStatus };
  "engine/status": { params: Params; result: EngineStatus };
  "engine/stop": { params: StopEngine; result: Empty };
  "command/read": { params: ReadCommand; result: CommandOutcome };
  "chat/export": { params: ExportChat; result: ExportPiece };
  "extension/list": { params: ListExtensions; result: Extensions };
  "extension/consent": { params: AnswerHooks; result: Empty };
  "followup/edit": { params: EditFollowUp; result: Empty };
  "followup/remove": { params: UseFollowUp; result: Empty };
  "followup/send": { params: SendFollowUp; result: TaskReceipt };
  "inspect/read": { params: Query; result: Page };
  "inspect/preview": { params: PreviewChange; result: Preview };
  "inspect/apply": { params: ApplyChange; result: Applied };
  "job/list": { params: Params; result: JobListing };
  "job/read": { params: ReadJob; result: JobOutput };
  "job/stop": { params: StopJob; result: Empty };
  "lm/part": { params: LmPart; result: Empty };
  "lm/list": { params: ModelChoice; result: OwnModels };
  "lm/ask": { params: AskOwnModel; result: LmEnding };
  "lm/stop": { params: LmRequest; result: Empty };
  "mcp/check": { params: CheckServers; result: ServerListing };
  "mcp/add": { params: AddServer; result: Saved };
  "mcp/remove": { params: NamedServer; result: Saved };
  "mcp/switch": { params: SwitchServer; result: Saved };
  "mcp/secrets": { params: SaveSecrets; result: Saved };
  "mcp/imports": { params: FindImports; result: Imports };
  "mcp/import": { params: ImportServer; result: Saved };
  "mcp/login": { params: NamedServer; result: SignInPage };
  "mcp/await_login": { params: NamedServer; result: Empty };
  "mcp/logout": { params: NamedServer; result: Saved };
  "model/list": { params: ModelChoice; result: ModelListing };
  "model/choose": { params: ModelChoice; result: ChosenModel };
  "terms/resolve": { params: ResolveTerms; result: ResolvedTerms };
  "setup/save": { params: SaveSetup; result: SavedSetup };
  "task/list": { params: ListTasks; result: TaskListing };
  "task/read": { params: ReadTask; result: TaskDetail };
  "evidence/read": { params: ReadEvidence; result: Evidence };
  "workspace/read": { params: Params; result: WorkspaceStatus };
  "permission/list": { params: Params; result: Permissions };
  "permission/remove": { params: RemoveRule; result: Empty };
  "permission/trust": { params: SetTrust; result: Empty };
  "sandbox/report": { params: Params; result: SandboxReport };
  "prompt/list": { params: ListPrompts; result: PromptListing };
  "screenshot/read": { params: ReadScreenshot; result: Image };
  "settings/places": { params: Params; result: Places };
  "settings/read": { params: Params; result: Preferences };
  "settings/save": { params: SavePreferences; result: Empty };
  "provider/list": { params: Params; result: ProviderListing };
  "provider/address": { params: SaveAddress; result: Empty };
  "key/save": { params: SaveKey; result: SavedKey };
  "key/lend": { params: LendKeys; result: Empty };
  "task/start": { params: StartTask; result: TaskReceipt };
  "task/pause": { params: ControlTask; result: Empty };
  "task/stop": { params: ControlTask; result: Empty };
  "control/take": { params: TakeControl; result: Empty };
  "question/answer": { params: AnswerQuestion; result: Empty };
  "profile/list": { params: Params; result: ProfileListing };
  "approval/answer": { params: AnswerApproval; result: Empty };
  "approval/texts": { params: ReadApproval; result: FileTexts };
  "usage/read": { params: ReadUsage; result: UsageReport };
  "caps/read": { params: Params; result: Caps };
  "caps/save": { params: SaveCaps; result: Caps };
  "workflow/list": { params: Params; result: WorkflowListing };
  "workflow/setup": { params: Params; result: WorkflowSetup };
  "workflow/configure": { params: ConfigureWorkflow; result: WorkflowConfigured };
  "attachment/save": { params: SaveAttachment; result: SavedAttachment };
  "worktree/list": { params: Params; result: WorktreeListing };
  "worktree/diff": { params: ReadWorktree; result: WorktreeDiff };
  "worktree/texts": { params: ReadWorktree; result: WorktreeTexts };
  "worktree/merge": { params: MergeWorktree; result: Merged };
  "worktree/remove": { params: RemoveWorktree; result: Empty };
}

export interface EditorMethods {
  "editor/read": { params: ReadBuffer; result: Buffer };
  "editor/edit": { params: EditBuffer; result: BufferEdited };
  "editor/save": { params: EditAndSave; result: BufferSaved };
  "editor/diagnostics": { params: ReadDiagnostics; result: Diagnostics };
  "editor/problems": { params: ReadProblems; result: Diagnostics };
  "editor/outline": { params: ReadOutline; result: Outline };
  "editor/find": { params: FindSymbol; result: Locations };
  "editor/models": { params: SelectModels; result: EditorModels };
  "editor/count": { params: CountTokens; result: TokenCount };
  "editor/ask": { params: AskEditorModel; result: LmEnding };
}

export interface Notifications {
  "chat/event": Upsert | Delta | Discard | StateChanged | Gap;
  "chat/changed": ChatChanged;
  "inspect/progress": Progress;
  "editor/part": LmPart;
  "editor/stop": LmRequest;
  "engine/ready": EngineStatus;
}

export type Item = PromptItem | SteerItem | AnswerItem | ThinkingItem | ToolItem | ApprovalItem | QuestionItem | PlanItem | SubagentItem | CompactionItem | FactItem | FileItem | WorkflowItem | AttachmentItem | NoticeItem | ResultItem;

export type ChatEvent = Upsert | Delta | Discard | StateChanged | Gap;

export interface Account {
  address: string | null;
  selection: Selection;
  has_key: boolean;
  user: TeamUser | null;
  plan: string | null;
  problem: string | null;
}

export interface AddServer {
  name: string;
  line: string;
  env?: Record<string, string>;
  headers?: Record<string, string>;
}

export interface AdoptChats {
  command_id: string;
  old_root: string;
}

export interface AgentListing {
  agents: Named[];
}

export interface AnswerApproval {
  command_id: string;
  chat: string;
  id: number;
  digest: string;
  approve: boolean;
  always?: boolean;
}

export interface AnswerHooks {
  command_id: string;
  folders: string[];
  digest: string;
  allow: boolean;
}

export interface AnswerItem {
  type: "answer";
  id: number;
  task: string;
  text: string;
  streaming: boolean;
}

export interface AnswerQuestion {
  command_id: string;
  chat: string;
  id: number;
  answer: string;
}

export interface Applied {
  lines: string[];
}

export interface ApplyChange {
  command_id: string;
  inspector: "cost" | "evidence" | "history" | "memory" | "optimization" | "policy" | "pruning" | "publication" | "routing";
  action: string;
  values?: Record<string, string>;
  digest: string;
}

export interface ApplyDrafts {
  command_id: string;
  folders: string[];
  trusted: boolean;
}

export interface ApprovalItem {
  type: "approval";
  id: number;
  task: string;
  title: string;
  digest: string;
  state: "approved" | "declined" | "open" | "void";
  reason: string;
  command: string;
  program: string;
  diff: string;
  rule: string | null;
  proposal: Proposal | null;
}

export interface AskEditorModel {
  request: string;
  vendor: string;
  id: string;
  messages: LmMessage[];
  tools: ToolSpec[];
}

export interface AskOwnModel {
  request: string;
  asker: string;
  choice: ModelChoice;
  profile?: string | null;
  folders: string[];
  messages: LmMessage[];
  tools?: ToolSpec[];
  must_call?: boolean;
}

export interface AttachmentItem {
  type: "attachment";
  id: number;
  task: string;
  name: string;
  media_type: string;
  size: number | null;
  host: string;
  source: string;
}

export interface AwaitLogin {
  can_keep?: boolean;
}

export interface BeginDraft {
  command_id: string;
  path: string;
  folders: string[];
}

export interface BeginLogin {
  address?: string | null;
}

export interface Buffer {
  text: string | null;
  version: number;
}

export interface BufferEdited {
  applied: boolean;
}

export interface BufferSaved {
  outcome: "changed" | "saved" | "typed" | "unfit" | "unsaved";
}

export interface Candidate {
  id: string;
  name: string;
  source: string;
  from_repository: boolean;
  runs: string;
  inputs: Input[];
  notes: string[];
}

export interface Cap {
  name: "day" | "month" | "task" | "tokens";
  limit: number | null;
}

export interface Caps {
  caps: Cap[];
  summary: string;
}

export interface ChangeMemory {
  command_id: string;
  chat?: string | null;
}

export interface ChatChanged {
  chat: string;
  is_gone?: boolean;
}

export interface ChatListing {
  chats: ChatSummary[];
  total: number;
  moved_from: string[];
}

export interface ChatState {
  controller: Controller | null;
  is_pausing: boolean;
  follow_ups: FollowUp[];
  gauge: Gauge | null;
  is_compacted: boolean;
  plan: TaskPlan | null;
  plan_awaits_approval: boolean;
  worktree: string | null;
}

export interface ChatSummary {
  id: string;
  title: string;
  updated: number;
  status: "cancelled" | "done" | "failed" | "paused" | "running" | "waiting";
  snippet: string;
}

export interface CheckServers {
  name?: string | null;
  wait?: number;
  trusted?: boolean | null;
}

export interface Choices {
  profile: string | null;
  model: string | null;
  effort: "high" | "low" | "max" | "medium" | "minimal" | "none" | "xhigh" | null;
  access: "ask" | "auto" | "read-only" | null;
  ide_context: boolean;
  review_context: boolean;
  pinned: string[];
}

export interface ChooseProfile {
  name: string | null;
}

export interface ChosenModel {
  model: string;
}

export interface CloseChat {
  chat: string;
}

export interface CommandOutcome {
  accepted: boolean;
  chat: string | null;
}

export interface CommandSummary {
  command: string;
  exit_code: number | null;
  stale: boolean;
  in_browser?: boolean;
}

export interface CompactionItem {
  type: "compaction";
  id: number;
  task: string;
  title: string;
  tokens_before: number;
  tokens_after: number;
  text: string;
}

export interface ConfigureWorkflow {
  address?: string | null;
  workflow_id?: string | null;
  webhook_path?: string | null;
  streaming?: boolean | null;
  timeout?: number | null;
  key?: string | null;
  can_keep?: boolean;
}

export interface ConnectorDiagnostics {
  columns: string[];
  rows: string[][];
  events: ConnectorEvent[];
}

export interface ConnectorEvent {
  at: number;
  site: string;
  status: string;
  is_new_conversation?: boolean | null;
  retries?: number | null;
  prompt_characters?: number | null;
  attachments?: number | null;
  reply_characters?: number | null;
  images?: number | null;
  sent_ms?: number | null;
  first_text_ms?: number | null;
  total_ms?: number | null;
}

export interface ConnectorFolder {
  path: string;
  steps: string[];
}

export interface ConnectorStatus {
  site: string;
  title: string;
  origin: string;
  models: string[];
  state: "answering" | "needs attention" | "not connected" | "ready";
  advice: string;
}

export interface Connectors {
  paired: ConnectorStatus[];
  folder: string | null;
  port: number | null;
  is_offer_open: boolean;
  problem: string | null;
}

export interface ContextPreview {
  text: string;
  images: string[];
  left_out: string[];
  token: string;
}

export interface ContextRequest {
  prompt: string;
  folders: string[];
  chat?: string | null;
  attachments?: (PathAttachment | SelectionAttachment | PasteAttachment | ImageAttachment)[];
  pinned?: string[];
  ide_context?: boolean;
  editor?: EditorContext | null;
  agent?: string | null;
  continue_latest?: boolean;
  access?: "ask" | "auto" | "full" | "read-only" | null;
  trusted?: boolean | null;
}

export interface ContextSettings {
  ranked_paths: number;
  index_megabytes: number;
  total_characters: number;
  file_characters: number;
  diff_characters: number;
  diagnostics: number;
}

export interface Control {
  chat: string;
  title: string;
  controller: Controller | null;
}

export interface ControlTask {
  command_id: string;
  chat: string;
}

export interface Controller {
  client: string;
  name: string;
}

export interface CountTokens {
  vendor: string;
  id: string;
  text: string;
}

export interface DeleteChat {
  command_id: string;
  chat: string;
  others?: string[];
}

export interface Delta {
  type: "delta";
  chat: string;
  seq: number;
  id: number;
  text: string;
}

export interface Diagnostic {
  path: string;
  line: number;
  severity: "error" | "info" | "warning";
  message: string;
  source: string;
}

export interface Diagnostics {
  found: Diagnostic[] | null;
}

export interface Discard {
  type: "discard";
  chat: string;
  seq: number;
  id: number;
}

export interface DraftOutcome {
  path: string;
  shown: string;
  status: "applied" | "rejected" | "unknown";
  detail: string;
  at: number;
  digest: string;
  observed: string;
}

export interface DraftOutcomes {
  outcomes: DraftOutcome[];
}

export interface DraftReview {
  files: FileTexts[];
  warnings: string[];
}

export interface EditAndSave {
  path: string;
  digest: string;
  text: string;
  has_mark: boolean;
}

export interface EditBuffer {
  path: string;
  version: number;
  digest: string;
  text: string;
}

export interface EditFollowUp {
  command_id: string;
  chat: string;
  id: number;
  text?: string | null;
  mode?: "queue" | "steer" | null;
}

export interface EditorContext {
  active_file?: string | null;
  language?: string;
  cursor_line?: number;
  selection?: SelectionAttachment | null;
  open_tabs?: string[];
  diagnostics?: Diagnostic[];
}

export interface EditorModel {
  vendor: string;
  id: string;
  max_input_tokens: number;
  calls_tools: boolean;
  sees_images: boolean;
}

export interface EditorModels {
  models: EditorModel[];
}

export type Empty = Record<string, never>;

export interface EngineStatus {
  protocol: number;
  version: string;
  build: string;
  pid: number;
  root: string;
  state_folder: string;
  clients: number;
  running_tasks: number;
  running_jobs: number;
  client: string;
}

export interface Evidence {
  title: string;
  text: string;
  next: number | null;
  unavailable: string | null;
}

export interface ExportChat {
  chat?: string | null;
  format?: "json" | "markdown";
  after?: number;
}

export interface ExportPiece {
  chat: string;
  text: string;
  next: number | null;
}

export interface Extension {
  kind: "hook" | "instructions" | "prompt" | "skill";
  name: string;
  source: string;
  detail: string;
  problem: string;
}

export interface Extensions {
  extensions: Extension[];
  repository_hooks: RepositoryHooks[];
}

export interface FactItem {
  type: "fact";
  id: number;
  task: string;
  fact: string;
  decision: "accepted" | "erased" | "proposed" | "rejected";
  text: string;
  evidence: string[];
}

export interface Field {
  name: string;
  label: string;
  value: string;
  kind: "file" | "folder" | "line" | "text";
  choices: string[];
}

export interface FileConflict {
  path: string;
  reason: string;
  diff: string;
  can_merge: boolean;
}

export interface FileDiff {
  path: string;
  absolute: string;
  kind: "changed" | "created" | "deleted";
  added: number;
  removed: number;
  hunks: Hunk[];
}

export interface FileItem {
  type: "file";
  id: number;
  task: string;
  name: string;
  size: number;
  scan: "clean" | "unscanned";
  url: string;
}

export interface FileSummary {
  path: string;
  added: number;
  removed: number;
}

export interface FileTexts {
  path: string;
  before: string | null;
  after: string | null;
}

export interface FindImports {
  file?: string | null;
}

export interface FindPaths {
  query: string;
  folders: string[];
  limit?: number;
}

export interface FindSymbol {
  path: string;
  what: "definition" | "references";
  line: number;
  column: number;
}

export interface FollowUp {
  id: number;
  text: string;
  mode: "queue" | "steer";
  attachments: number;
  access: "ask" | "auto" | "full" | "read-only" | null;
}

export interface FoundPath {
  path: string;
  shown: string;
  is_folder: boolean;
}

export interface FoundPaths {
  paths: FoundPath[];
}

export interface Gap {
  type: "gap";
  chat: string;
  seq: number;
}

export interface Gauge {
  tokens: number;
  window: number;
}

export interface Hunk {
  number: number;
  line: number;
  diff: string;
  undone: boolean;
}

export interface Image {
  type: "image";
  media_type: string;
  data: string;
}

export interface ImageAttachment {
  type: "picture";
  name: string;
  image: Image;
}

export interface ImportServer {
  file?: string | null;
  id: string;
  values?: Record<string, string>;
}

export interface Imports {
  candidates: Candidate[];
  problems: string[];
}

export interface Initialize {
  env: Record<string, string>;
  name?: string;
  umask?: number;
}

export interface Input {
  id: string;
  description: string;
  is_secret: boolean;
  default: string | null;
}

export interface JobListing {
  jobs: JobSummary[];
}

export interface JobOutput {
  text: string;
  position: number;
  running: boolean;
}

export interface JobSummary {
  id: string;
  chat: string;
  command: string;
  running: boolean;
  exit_code: number | null;
}

export interface KeepHunks {
  command_id: string;
  chat: string;
  ids: string[];
}

export interface LendKeys {
  keys: Record<string, string>;
}

export interface Link {
  inspector: "cost" | "evidence" | "history" | "memory" | "optimization" | "policy" | "pruning" | "publication" | "routing";
  subject: string;
}

export interface ListChats {
  limit?: number | null;
  query?: string;
  watch?: boolean;
}

export interface ListExtensions {
  folders: string[];
}

export interface ListPending {
  chat?: string | null;
  path: string;
}

export interface ListPrompts {
  folders: string[];
  trusted?: boolean | null;
}

export interface ListTasks {
  chat?: string | null;
  limit?: number;
}

export interface LmEnding {
  failure: LmFailure | null;
}

export interface LmFailure {
  code: string;
  message: string;
}

export interface LmMessage {
  role: "assistant" | "system" | "user";
  parts: (Text | Image | ToolCall | ToolResult)[];
}

export interface LmPart {
  request: string;
  part: Text | Image | ToolCall;
}

export interface LmRequest {
  request: string;
}

export interface Location {
  path: string;
  line: number;
}

export interface Locations {
  found: Location[];
}

export interface LoggedIn {
  text: string;
  key_store: string | null;
  to_keep: Record<string, string>;
  needs_organization: boolean;
}

export interface LoggedOut {
  text: string;
  is_revoked: boolean;
}

export interface LoginPage {
  url: string;
  user_code: string;
}

export interface LoginWithKey {
  can_keep?: boolean;
  address?: string | null;
  key: string;
}

export interface McpServer {
  command?: string | null;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string | null;
  url?: string | null;
  headers?: Record<string, string>;
  sse?: boolean;
  oauth?: OAuthClient | null;
  workspace?: string | null;
  timeout?: number;
  enabled?: boolean;
}

export interface MergeWorktree {
  command_id: string;
  chat?: string | null;
  version?: string | null;
  undo?: boolean;
}

export interface Merged {
  chat: string;
  files: string[];
  conflicts: FileConflict[];
  not_covered: string[];
}

export interface ModelChoice {
  model?: string | null;
  base_url?: string | null;
  profile?: string | null;
}

export interface ModelInfo {
  id: string;
  local: boolean;
  context_window: number | null;
  max_output_tokens: number | null;
  efforts: ("high" | "low" | "max" | "medium" | "minimal" | "none" | "xhigh")[];
  input_price: number | null;
  output_price: number | null;
}

export interface ModelListing {
  models: ModelInfo[];
  problems: string[];
}

export interface Named {
  id: string;
  name: string;
}

export interface NamedServer {
  name: string;
}

export interface NoticeItem {
  type: "notice";
  id: number;
  task: string;
  level: "info" | "warning";
  text: string;
}

export interface OAuthClient {
  issuer: string;
  client_id: string;
  client_secret?: string | null;
  redirect_uri?: string | null;
}

export interface Offer {
  action: string;
  label: string;
  values: Record<string, string>;
  fields: Field[];
}

export interface OpenChat {
  chat: string;
  before?: number | null;
  limit?: number;
}

export interface OpenQuestion {
  id: number;
  kind: "approval" | "question";
  text: string;
}

export interface Organization {
  id: string;
  name: string;
  role: string;
}

export interface Outline {
  entries: OutlineEntry[];
}

export interface OutlineEntry {
  line: number;
  last_line: number;
  depth: number;
}

export interface OwnModel {
  id: string | null;
  max_input_tokens: number;
  max_output_tokens: number;
}

export interface OwnModels {
  models: OwnModel[];
}

export interface Page {
  title: string;
  columns: string[];
  rows: Row[];
  notes: string[];
  text: string;
  links: Record<string, Link>;
  offers: Offer[];
  can_search: boolean;
  next: string | null;
}

export interface PairConnector {
  port?: number | null;
}

export interface PairingOffer {
  value: string;
  port: number;
  text: string;
}

export type Params = Record<string, never>;

export interface PasteAttachment {
  type: "paste";
  text: string;
}

export interface PatchedFile {
  path: string;
  kind: "changed" | "created" | "deleted";
  added: number;
  removed: number;
  diff: string;
}

export interface PathAttachment {
  type: "path";
  path: string;
}

export interface PendingHunk {
  chat: string;
  task: string;
  id: string;
  line: number;
  lines: number;
  diff: string;
}

export interface PendingHunks {
  hunks: PendingHunk[];
}

export interface Period {
  cap_usd: number | null;
  settled_usd: number;
  unresolved_usd: number;
  reserved_usd: number;
}

export interface Permissions {
  trust: "granted" | "revoked" | "unknown";
  allow: string[];
  deny: string[];
  accepted: string[];
}

export interface Places {
  config_file: string;
  data_folder: string;
}

export interface PlanItem {
  type: "plan";
  id: number;
  task: string;
  plan: TaskPlan;
}

export interface PlanStep {
  text: string;
  status: "doing" | "done" | "todo";
}

export interface Preferences {
  context: ContextSettings;
  exclude: string[];
  instructions: string;
}

export interface PrepareConnector {
  source?: string | null;
}

export interface Preview {
  title: string;
  lines: string[];
  digest: string;
  is_permanent: boolean;
  blocked: string | null;
}

export interface PreviewChange {
  inspector: "cost" | "evidence" | "history" | "memory" | "optimization" | "policy" | "pruning" | "publication" | "routing";
  action: string;
  values?: Record<string, string>;
}

export interface Profile {
  name: string;
  model: string | null;
  effort: "high" | "low" | "max" | "medium" | "minimal" | "none" | "xhigh" | null;
  access: "ask" | "auto" | "full" | "read-only" | null;
  max_cost: number | null;
  max_steps: number | null;
}

export interface ProfileListing {
  profiles: Profile[];
}

export interface Progress {
  text: string;
}

export interface PromptInfo {
  name: string;
  description: string;
  argument_hint: string;
  source: string;
}

export interface PromptItem {
  type: "prompt";
  id: number;
  task: string;
  text: string;
  model: string;
  at: number;
  images: number;
  attached: string[];
  resumed: boolean;
}

export interface PromptListing {
  prompts: PromptInfo[];
}

export interface Proposal {
  workflow: string;
  kind: "command" | "patch";
  description: string;
  number: number;
  total: number;
  files: PatchedFile[];
}

export interface ProviderListing {
  providers: ProviderState[];
}

export interface ProviderState {
  name: string;
  title: string;
  needs_key: boolean;
  key: "editor" | "stored" | "variable" | null;
  key_variable: string;
  base_url: string | null;
}

export interface Query {
  inspector: "cost" | "evidence" | "history" | "memory" | "optimization" | "policy" | "pruning" | "publication" | "routing";
  subject?: string | null;
  search?: string;
  cursor?: string | null;
  limit?: number;
}

export interface QuestionItem {
  type: "question";
  id: number;
  task: string;
  text: string;
  choices: string[];
  state: "answered" | "open" | "void";
  answer: string;
}

export interface ReadApproval {
  chat: string;
  id: number;
  path?: string | null;
}

export interface ReadBuffer {
  path: string;
  even_if_saved?: boolean;
}

export interface ReadCommand {
  command_id: string;
}

export interface ReadDiagnostics {
  path: string;
  settled: boolean;
}

export interface ReadEvidence {
  chat: string;
  id: number;
  start?: number;
}

export interface ReadJob {
  id: string;
  after?: number | null;
}

export interface ReadOutline {
  path: string;
}

export interface ReadProblems {
  path: string | null;
}

export interface ReadScreenshot {
  name: string;
}

export interface ReadTask {
  task: string;
  before?: number | null;
  limit?: number;
}

export interface ReadTexts {
  chat: string;
  task: string;
  paths: string[];
}

export interface ReadUnsent {
  chat?: string | null;
}

export interface ReadUsage {
  days?: number;
}

export interface ReadWorktree {
  chat?: string | null;
}

export interface Redo {
  command_id: string;
  chat?: string | null;
  task?: string | null;
  paths?: string[];
  hunk?: number | null;
  hunk_id?: string | null;
  merge?: boolean;
}

export interface RemoveRule {
  command_id: string;
  kind: "accepted" | "allow" | "deny";
  rule: string;
}

export interface RemoveWorktree {
  command_id: string;
  chat: string;
  discard?: boolean;
}

export interface RenameChat {
  command_id: string;
  chat: string;
  title: string;
}

export interface RepositoryHooks {
  source: string;
  commands: string;
  digest: string;
  state: "allowed" | "declined" | "unasked";
}

export interface ResolveTerms {
  given: ModelChoice;
  is_default?: boolean;
  profile?: string | null;
  model?: string | null;
  effort?: "high" | "low" | "max" | "medium" | "minimal" | "none" | "xhigh" | null;
  access?: "ask" | "auto" | "full" | "read-only" | null;
}

export interface ResolvedTerms {
  model: string | null;
  base_url: string | null;
  effort: "high" | "low" | "max" | "medium" | "minimal" | "none" | "xhigh" | null;
  access: "ask" | "auto" | "full" | "read-only";
  keeps_provider: boolean;
}

export interface Restored {
  chat: string;
  files: string[];
  conflicts: FileConflict[];
  not_covered: string[];
  rewound_tasks: number;
}

export interface ResultItem {
  type: "result";
  id: number;
  task: string;
  status: "cancelled" | "done" | "failed" | "paused";
  reason: string | null;
  chat: string;
  text: string;
  files: FileSummary[];
  commands: CommandSummary[];
  usage: Usage;
  cost_usd: number | null;
  at: number;
  cap: "day" | "month" | "task" | "tokens" | null;
  raise_to: number | null;
  estimated: boolean;
  code: number | null;
}

export interface Row {
  cells: string[];
  data: Record<string, unknown>;
  opens: Link | null;
  offers: Offer[];
}

export interface Ruling {
  verdict: "allowed" | "approved" | "asked" | "declined" | "denied" | "not_run";
  basis: string;
}

export interface SandboxReport {
  mechanism: string;
  strength: "full" | "none" | "partial";
  enforced: string[];
  not_enforced: string[];
}

export interface SaveAddress {
  command_id: string;
  provider: string;
  base_url: string | null;
}

export interface SaveAttachment {
  command_id: string;
  chat?: string | null;
  id: number;
  path: string;
  overwrite?: boolean;
}

export interface SaveCaps {
  command_id: string;
  caps: Record<string, string>;
}

export interface SaveChoices {
  choices: Choices;
}

export interface SaveKey {
  provider: string;
  key: string;
}

export interface SavePreferences {
  command_id: string;
  context?: Record<string, number>;
  exclude?: string[] | null;
  instructions?: string | null;
}

export interface SaveSecrets {
  name: string;
  values: Record<string, string>;
}

export interface SaveSetup {
  provider: string;
  key?: string | null;
  base_url?: string | null;
  model?: string | null;
}

export interface SaveUnsent {
  chat?: string | null;
  message: Unsent;
}

export interface Saved {
  text: string;
}

export interface SavedAttachment {
  path: string;
  size: number;
}

export interface SavedKey {
  key_store: string | null;
}

export interface SavedSetup {
  config_file: string;
  key_store: string | null;
}

export interface SelectAgent {
  agent: string | null;
}

export interface SelectModels {
  vendor?: string | null;
}

export interface SelectOrganization {
  organization: string;
}

export interface Selection {
  organization: Named | null;
  agent: Named | null;
}

export interface SelectionAttachment {
  type: "selection";
  path: string;
  start_line: number;
  end_line: number;
  text: string;
  problem: string;
}

export interface SendFollowUp {
  command_id: string;
  chat: string;
  id: number;
  can_approve?: boolean;
}

export interface ServerListing {
  servers: ServerStatus[];
}

export interface ServerStatus {
  name: string;
  state: "failed" | "needs sign-in" | "off" | "ready" | "starting";
  summary: string;
  runs: string;
  enabled: boolean;
  tools: string[];
  left_out: string[];
  secrets: string[];
  can_sign_in: boolean;
  is_signed_in: boolean;
}

export interface SetTrust {
  command_id: string;
  trusted: boolean;
}

export interface ShowDiff {
  chat?: string | null;
  task?: string | null;
  paths?: string[];
}

export interface SignInPage {
  url: string;
  listener: string;
}

export interface Snapshot {
  seq: number;
  items: (PromptItem | SteerItem | AnswerItem | ThinkingItem | ToolItem | ApprovalItem | QuestionItem | PlanItem | SubagentItem | CompactionItem | FactItem | FileItem | WorkflowItem | AttachmentItem | NoticeItem | ResultItem)[];
  more: boolean;
  running: boolean;
  state: ChatState;
}

export interface SomeTexts {
  files: FileTexts[];
}

export interface Spending {
  name: string;
  requests: number;
  usage: Usage;
  estimated_tokens: number;
  unpriced_requests: number;
  settled_usd: number;
  unresolved_usd: number;
  free_usage: Usage;
  api_value_usd: number | null;
  cost: string;
}

export interface Standing {
  address: string | null;
  selection: Selection;
}

export interface StartTask {
  command_id: string;
  prompt?: string;
  resume?: boolean;
  approve_plan?: boolean;
  follow_up?: "queue" | "steer" | null;
  folders: string[];
  images?: Image[];
  attachments?: (PathAttachment | SelectionAttachment | PasteAttachment | ImageAttachment)[];
  pinned?: string[];
  ide_context?: boolean;
  editor?: EditorContext | null;
  reviewed?: string | null;
  chat?: string | null;
  new_chat?: string | null;
  continue_latest?: boolean;
  worktree?: boolean;
  agent?: string | null;
  profile?: string | null;
  key?: string | null;
  mcp_servers?: Record<string, McpServer>;
  model?: string | null;
  base_url?: string | null;
  effort?: "high" | "low" | "max" | "medium" | "minimal" | "none" | "xhigh" | null;
  access?: "ask" | "auto" | "full" | "read-only" | null;
  confirmed_root?: string | null;
  trusted?: boolean;
  max_cost?: number | null;
  max_steps?: number | null;
  detach?: boolean;
  can_approve?: boolean;
}

export interface StateChanged {
  type: "state";
  chat: string;
  seq: number;
  state: ChatState;
}

export interface SteerItem {
  type: "steer";
  id: number;
  task: string;
  text: string;
  attached: string[];
}

export interface Step {
  evidence: number;
  title: string;
  status: "declined" | "denied" | "done" | "failed" | "not_run" | "unknown" | "running";
  summary: string;
  has_evidence: boolean;
}

export interface StopEngine {
  only_if_idle?: boolean;
}

export interface StopJob {
  command_id: string;
  id: string;
}

export interface SubagentItem {
  type: "subagent";
  id: number;
  task: string;
  chat: string;
  objective: string;
  is_read_only: boolean;
  status: "cancelled" | "done" | "failed" | "paused" | "running";
  text: string;
  steps: number;
  cost_usd: number | null;
}

export interface SwitchServer {
  name: string;
  enabled: boolean;
}

export interface TakeControl {
  command_id: string;
  chat: string;
  can_approve?: boolean;
}

export interface TaskDetail {
  task: TaskSummary;
  steps: Step[];
  more: boolean;
}

export interface TaskDiff {
  chat: string;
  task: string;
  files: FileDiff[];
  not_covered: string[];
}

export interface TaskListing {
  tasks: TaskSummary[];
  more: boolean;
}

export interface TaskPlan {
  steps: PlanStep[];
  criteria: string[];
}

export interface TaskReceipt {
  chat: string;
  task: string;
  follow_up: number | null;
}

export interface TaskSummary {
  id: string;
  chat: string;
  parent: string | null;
  began: number;
  objective: string;
  terms: Terms;
  status: "cancelled" | "done" | "failed" | "paused" | "running" | "waiting";
  reason: string | null;
  commentary: string;
  tokens: number;
  cost_usd: number | null;
  questions: OpenQuestion[];
  controller: Controller | null;
  last_item: number | null;
  resumes: string | null;
}

export interface TeamUser {
  email: string;
  name: string;
  organizations: Organization[];
}

export interface Terms {
  model: string;
  base_url: string | null;
  effort: "high" | "low" | "max" | "medium" | "minimal" | "none" | "xhigh" | null;
  access: "ask" | "auto" | "full" | "read-only";
  max_cost: number | null;
  max_steps: number | null;
  profile: string | null;
  has_own_key: boolean;
  folders: string[];
  is_restored: boolean;
}

export interface Text {
  type: "text";
  text: string;
  echo?: Record<string, unknown> | null;
}

export interface ThinkingItem {
  type: "thinking";
  id: number;
  task: string;
  text: string;
  streaming: boolean;
}

export interface TokenCount {
  tokens: number;
}

export interface ToolCall {
  type: "call";
  id: string;
  name: string;
  arguments: string;
  problem?: string | null;
  echo?: Record<string, unknown> | null;
  image?: string | null;
}

export interface ToolItem {
  type: "tool";
  id: number;
  task: string;
  kind: "chat" | "edit" | "other" | "read" | "run" | "search";
  title: string;
  status: "declined" | "denied" | "done" | "failed" | "not_run" | "unknown" | "running";
  summary: string;
  diff: string;
  text: string;
  is_check: boolean;
  screenshots: string[];
  path: string;
  ruling: Ruling | null;
  is_watched: boolean;
}

export interface ToolResult {
  type: "tool";
  call_id: string;
  name: string;
  text: string;
  is_error?: boolean;
  images?: Image[];
}

export interface ToolSpec {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export interface Undo {
  command_id: string;
  chat?: string | null;
  task?: string | null;
  paths?: string[];
  hunk?: number | null;
  hunk_id?: string | null;
  merge?: boolean;
  rewind?: boolean;
}

export interface UnpairConnector {
  site?: string | null;
}

export interface UnpairedConnectors {
  text: string;
}

export interface UnsavedFiles {
  paths: string[];
  unreadable?: string[];
  open?: string[];
  drafts?: Record<string, string>;
  has_languages?: boolean;
  has_models?: boolean;
}

export interface Unsent {
  text: string;
  attachments: (PathAttachment | SelectionAttachment | PasteAttachment | ImageAttachment)[];
}

export interface Upsert {
  type: "upsert";
  chat: string;
  seq: number;
  item: PromptItem | SteerItem | AnswerItem | ThinkingItem | ToolItem | ApprovalItem | QuestionItem | PlanItem | SubagentItem | CompactionItem | FactItem | FileItem | WorkflowItem | AttachmentItem | NoticeItem | ResultItem;
}

export interface Usage {
  input_tokens: number;
  cached_input_tokens: number;
  output_tokens: number;
}

export interface UsageReport {
  today: Period;
  month: Period;
  days: Spending[];
  models: Spending[];
  total: Spending;
  priced_as: string | null;
  comparison: string | null;
}

export interface UseFollowUp {
  command_id: string;
  chat: string;
  id: number;
}

export interface WorkflowConfigured {
  setup: WorkflowSetup;
  key_store: string | null;
  to_keep: Record<string, string>;
  to_forget: string[];
}

export interface WorkflowItem {
  type: "workflow";
  id: number;
  task: string;
  name: string;
  status: "done" | "failed" | "running" | "stopped";
  nodes: WorkflowNode[];
}

export interface WorkflowListing {
  workflows: Named[];
  problem: string | null;
}

export interface WorkflowNode {
  id: string;
  kind: string;
  status: "done" | "failed" | "running" | "skipped" | "stopped";
  error: string;
}

export interface WorkflowSetup {
  address: string | null;
  workflow_id: string | null;
  webhook_path: string;
  streaming: boolean;
  timeout: number;
  has_key: boolean;
}

export interface WorkspaceStatus {
  engine: EngineStatus;
  program: string;
  host: string;
  trust: "granted" | "revoked" | "unknown";
  running: Control[];
}

export interface WorktreeDiff {
  chat: string;
  path: string;
  version: string;
  files: FileDiff[];
  not_covered: string[];
}

export interface WorktreeListing {
  worktrees: WorktreeSummary[];
}

export interface WorktreeSummary {
  chat: string;
  title: string;
  path: string;
  is_running: boolean;
  unmerged: number;
  can_undo_merge: boolean;
  problem: string | null;
}

export interface WorktreeTexts {
  version: string;
  files: FileTexts[];
  not_shown: string[];
}
