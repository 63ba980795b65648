// Generated from the server's OpenAPI document by scripts/generate-types. Do not edit.

export interface Routes {
  "POST /api/device/code": { params: object; body: undefined; answer: DeviceCodes };
  "POST /api/device/decision": { params: object; body: DeviceDecision; answer: undefined };
  "POST /api/device/lookup": { params: object; body: DeviceLookup; answer: WaitingDevice };
  "POST /api/device/token": { params: object; body: undefined; answer: DeviceToken };
  "POST /api/email/verify": { params: object; body: LinkToken; answer: undefined };
  "POST /api/invitations/accept": { params: object; body: LinkToken; answer: OrganizationView };
  "POST /api/invitations/preview": { params: object; body: LinkToken; answer: InvitationPreview };
  "POST /api/invitations/register": { params: object; body: Registration; answer: OrganizationView };
  "GET /api/me": { params: object; body: undefined; answer: Me };
  "PATCH /api/me": { params: object; body: Renaming; answer: undefined };
  "GET /api/me/keys": { params: { offset?: number; limit?: number }; body: undefined; answer: PageKeyView };
  "POST /api/me/keys": { params: object; body: KeyRequest; answer: NewKey };
  "DELETE /api/me/keys/{key}": { params: { key: string }; body: undefined; answer: undefined };
  "PUT /api/me/password": { params: object; body: PasswordChange; answer: undefined };
  "POST /api/me/verification": { params: object; body: undefined; answer: undefined };
  "GET /api/oidc/errors": { params: object; body: undefined; answer: Record<string, string> };
  "GET /api/oidc/offer": { params: { org?: string | null }; body: undefined; answer: OidcOffer };
  "POST /api/oidc/start": { params: object; body: OidcStart; answer: OidcPage };
  "GET /api/oidc/{provider}/callback": { params: { provider: string; state?: string; code?: string }; body: undefined; answer: undefined };
  "POST /api/orgs": { params: object; body: Renaming; answer: OrganizationView };
  "GET /api/orgs/{org}": { params: { org: string }; body: undefined; answer: OrganizationView };
  "PATCH /api/orgs/{org}": { params: { org: string }; body: Renaming; answer: OrganizationView };
  "GET /api/orgs/{org}/agents": { params: { org: string; editor_access?: boolean | null; offset?: number; limit?: number }; body: undefined; answer: PageAgentView };
  "POST /api/orgs/{org}/agents": { params: { org: string }; body: NewAgent; answer: AgentView };
  "DELETE /api/orgs/{org}/agents/{agent}": { params: { agent: string; org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/agents/{agent}": { params: { agent: string; org: string }; body: undefined; answer: AgentView };
  "PATCH /api/orgs/{org}/agents/{agent}": { params: { agent: string; org: string }; body: AgentChange; answer: AgentView };
  "GET /api/orgs/{org}/agents/{agent}/abilities": { params: { agent: string; org: string }; body: undefined; answer: AgentAbilities };
  "PUT /api/orgs/{org}/agents/{agent}/abilities": { params: { agent: string; org: string }; body: AbilitiesRequest; answer: AgentAbilities };
  "DELETE /api/orgs/{org}/agents/{agent}/editor-access": { params: { agent: string; org: string }; body: undefined; answer: EditorAccess };
  "PUT /api/orgs/{org}/agents/{agent}/editor-access": { params: { agent: string; org: string }; body: EditorAccessConfirmation; answer: EditorAccess };
  "GET /api/orgs/{org}/agents/{agent}/integrations": { params: { agent: string; org: string; offset?: number; limit?: number }; body: undefined; answer: PageIntegrationView };
  "POST /api/orgs/{org}/agents/{agent}/integrations": { params: { agent: string; org: string }; body: IntegrationRequest; answer: IntegrationView };
  "DELETE /api/orgs/{org}/agents/{agent}/integrations/{integration}": { params: { agent: string; integration: string; org: string }; body: undefined; answer: undefined };
  "PUT /api/orgs/{org}/agents/{agent}/integrations/{integration}": { params: { agent: string; integration: string; org: string }; body: IntegrationRequest; answer: IntegrationView };
  "POST /api/orgs/{org}/agents/{agent}/integrations/{integration}/refresh": { params: { agent: string; integration: string; org: string }; body: undefined; answer: IntegrationView };
  "GET /api/orgs/{org}/agents/{agent}/memories": { params: { agent: string; org: string; offset?: number; limit?: number }; body: undefined; answer: PageMemoryView };
  "POST /api/orgs/{org}/agents/{agent}/memories": { params: { agent: string; org: string }; body: MemoryRequest; answer: MemoryView };
  "DELETE /api/orgs/{org}/agents/{agent}/memories/{memory}": { params: { agent: string; memory: string; org: string }; body: undefined; answer: undefined };
  "PUT /api/orgs/{org}/agents/{agent}/memories/{memory}": { params: { agent: string; memory: string; org: string }; body: MemoryText; answer: MemoryView };
  "GET /api/orgs/{org}/agents/{agent}/routines": { params: { agent: string; org: string; offset?: number; limit?: number }; body: undefined; answer: PageRoutineView };
  "POST /api/orgs/{org}/agents/{agent}/routines": { params: { agent: string; org: string }; body: RoutineRequest; answer: RoutineView };
  "DELETE /api/orgs/{org}/agents/{agent}/routines/{routine}": { params: { agent: string; routine: string; org: string }; body: undefined; answer: undefined };
  "PUT /api/orgs/{org}/agents/{agent}/routines/{routine}": { params: { agent: string; routine: string; org: string }; body: RoutineRequest; answer: RoutineView };
  "POST /api/orgs/{org}/agents/{agent}/routines/{routine}/run": { params: { agent: string; routine: string; org: string }; body: undefined; answer: RoutineRun };
  "GET /api/orgs/{org}/agents/{agent}/skills": { params: { agent: string; org: string; offset?: number; limit?: number }; body: undefined; answer: PageSkillView };
  "POST /api/orgs/{org}/agents/{agent}/skills": { params: { agent: string; org: string }; body: SkillRequest; answer: SkillView };
  "DELETE /api/orgs/{org}/agents/{agent}/skills/{skill}": { params: { agent: string; skill: string; org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/agents/{agent}/skills/{skill}": { params: { agent: string; skill: string; org: string }; body: undefined; answer: SkillContent };
  "PUT /api/orgs/{org}/agents/{agent}/skills/{skill}": { params: { agent: string; skill: string; org: string }; body: SkillRequest; answer: SkillView };
  "DELETE /api/orgs/{org}/agents/{agent}/workspace": { params: { agent: string; org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/audit": { params: { org: string; offset?: number; limit?: number }; body: undefined; answer: PageAuditView };
  "GET /api/orgs/{org}/budgets": { params: { org: string }; body: undefined; answer: Budgets };
  "PUT /api/orgs/{org}/budgets": { params: { org: string }; body: Budgets; answer: Budgets };
  "PUT /api/orgs/{org}/budgets/members/{user}": { params: { user: string; org: string }; body: OwnBudget; answer: OwnBudget };
  "GET /api/orgs/{org}/chats": { params: { org: string; agent?: string | null; offset?: number; limit?: number }; body: undefined; answer: PageChatView };
  "POST /api/orgs/{org}/chats": { params: { org: string }; body: NewChat; answer: ChatView };
  "DELETE /api/orgs/{org}/chats/{chat}": { params: { chat: string; org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/chats/{chat}": { params: { chat: string; org: string }; body: undefined; answer: ChatView };
  "PATCH /api/orgs/{org}/chats/{chat}": { params: { chat: string; org: string }; body: ChatChange; answer: ChatView };
  "GET /api/orgs/{org}/chats/{chat}/events": { params: { chat: string; org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/chats/{chat}/items": { params: { chat: string; org: string; before?: number | null; limit?: number }; body: undefined; answer: ChatItems };
  "POST /api/orgs/{org}/chats/{chat}/messages": { params: { chat: string; org: string }; body: NewMessage; answer: TurnReceipt };
  "POST /api/orgs/{org}/chats/{chat}/stop": { params: { chat: string; org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/credentials": { params: { org: string; offset?: number; limit?: number }; body: undefined; answer: PageCredentialView };
  "POST /api/orgs/{org}/credentials": { params: { org: string }; body: CredentialRequest; answer: CredentialView };
  "DELETE /api/orgs/{org}/credentials/{credential}": { params: { credential: string; org: string }; body: undefined; answer: undefined };
  "PUT /api/orgs/{org}/credentials/{credential}": { params: { credential: string; org: string }; body: CredentialRequest; answer: CredentialView };
  "POST /api/orgs/{org}/editor/message": { params: { org: string }; body: EditorMessage; answer: EditorAccepted };
  "POST /api/orgs/{org}/editor/result": { params: { org: string }; body: EditorResult; answer: undefined };
  "POST /api/orgs/{org}/editor/stop": { params: { org: string }; body: undefined; answer: EditorStopped };
  "GET /api/orgs/{org}/editor/stream": { params: { org: string }; body: undefined; answer: undefined };
  "POST /api/orgs/{org}/editor/working": { params: { org: string }; body: EditorWorking; answer: undefined };
  "GET /api/orgs/{org}/files/{file}": { params: { file: string; org: string }; body: undefined; answer: undefined };
  "POST /api/orgs/{org}/gateway/{provider}/{path}": { params: { provider: string; path: string; org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/invitations": { params: { org: string; offset?: number; limit?: number }; body: undefined; answer: PageInvitationView };
  "POST /api/orgs/{org}/invitations": { params: { org: string }; body: InvitationRequest; answer: NewInvitation };
  "DELETE /api/orgs/{org}/invitations/{invitation}": { params: { invitation: string; org: string }; body: undefined; answer: undefined };
  "POST /api/orgs/{org}/mcp": { params: { org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/members": { params: { org: string; offset?: number; limit?: number }; body: undefined; answer: PageMemberView };
  "DELETE /api/orgs/{org}/members/{user}": { params: { user: string; org: string }; body: undefined; answer: undefined };
  "PATCH /api/orgs/{org}/members/{user}": { params: { user: string; org: string }; body: RoleChange; answer: MemberView };
  "DELETE /api/orgs/{org}/membership": { params: { org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/models": { params: { org: string; offset?: number; limit?: number }; body: undefined; answer: PageModelView };
  "DELETE /api/orgs/{org}/oidc": { params: { org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/oidc": { params: { org: string }; body: undefined; answer: OidcView };
  "PUT /api/orgs/{org}/oidc": { params: { org: string }; body: OidcSettings; answer: OidcView };
  "GET /api/orgs/{org}/plan": { params: { org: string }; body: undefined; answer: PlanView };
  "POST /api/orgs/{org}/plan/billing": { params: { org: string }; body: undefined; answer: StripePage };
  "POST /api/orgs/{org}/plan/cancel": { params: { org: string }; body: undefined; answer: PlanView };
  "POST /api/orgs/{org}/plan/checkout": { params: { org: string }; body: CheckoutRequest; answer: StripePage };
  "POST /api/orgs/{org}/plan/resume": { params: { org: string }; body: undefined; answer: PlanView };
  "GET /api/orgs/{org}/providers": { params: { org: string; offset?: number; limit?: number }; body: undefined; answer: PageProviderView };
  "POST /api/orgs/{org}/providers": { params: { org: string }; body: ProviderRequest; answer: ProviderView };
  "DELETE /api/orgs/{org}/providers/{provider}": { params: { provider: string; org: string }; body: undefined; answer: undefined };
  "PATCH /api/orgs/{org}/providers/{provider}": { params: { provider: string; org: string }; body: ProviderChange; answer: ProviderView };
  "DELETE /api/orgs/{org}/providers/{provider}/models": { params: { provider: string; org: string; name: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/providers/{provider}/models": { params: { provider: string; org: string; offset?: number; limit?: number }; body: undefined; answer: PageModelView };
  "PUT /api/orgs/{org}/providers/{provider}/models": { params: { provider: string; org: string }; body: ModelRequest; answer: ModelView };
  "GET /api/orgs/{org}/providers/{provider}/offers": { params: { provider: string; org: string; offset?: number; limit?: number }; body: undefined; answer: PageModelView };
  "GET /api/orgs/{org}/usage": { params: { org: string; month?: string | null }; body: undefined; answer: UsageReport };
  "GET /api/orgs/{org}/usage/me": { params: { org: string; month?: string | null }; body: undefined; answer: UsageReport };
  "GET /api/orgs/{org}/usage/members": { params: { org: string; month?: string | null; offset?: number; limit?: number }; body: undefined; answer: PageMemberUsage };
  "GET /api/orgs/{org}/workflows": { params: { org: string; offset?: number; limit?: number }; body: undefined; answer: PageWorkflowSummary };
  "POST /api/orgs/{org}/workflows": { params: { org: string }; body: Document; answer: WorkflowView };
  "POST /api/orgs/{org}/workflows/check": { params: { org: string }; body: GraphDraft; answer: GraphCheck };
  "POST /api/orgs/{org}/workflows/import": { params: { org: string }; body: WorkflowFile; answer: ImportedWorkflow };
  "DELETE /api/orgs/{org}/workflows/{workflow}": { params: { workflow: string; org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/workflows/{workflow}": { params: { workflow: string; org: string }; body: undefined; answer: WorkflowView };
  "PUT /api/orgs/{org}/workflows/{workflow}": { params: { workflow: string; org: string }; body: WorkflowChange; answer: WorkflowView };
  "GET /api/orgs/{org}/workflows/{workflow}/export": { params: { workflow: string; org: string }; body: undefined; answer: Document };
  "GET /api/orgs/{org}/workflows/{workflow}/runs": { params: { workflow: string; org: string; offset?: number; limit?: number }; body: undefined; answer: PageRunSummary };
  "POST /api/orgs/{org}/workflows/{workflow}/runs": { params: { workflow: string; org: string }; body: NewRun; answer: RunSummary };
  "GET /api/orgs/{org}/workflows/{workflow}/runs/{run}": { params: { workflow: string; run: string; org: string }; body: undefined; answer: RunView };
  "POST /api/orgs/{org}/workflows/{workflow}/runs/{run}/cancel": { params: { workflow: string; run: string; org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/workflows/{workflow}/runs/{run}/events": { params: { workflow: string; run: string; org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/workflows/{workflow}/versions": { params: { workflow: string; org: string; offset?: number; limit?: number }; body: undefined; answer: PageVersionSummary };
  "GET /api/orgs/{org}/workflows/{workflow}/versions/{version}": { params: { workflow: string; version: number; org: string }; body: undefined; answer: Document };
  "POST /api/password/forgot": { params: object; body: ForgottenPassword; answer: undefined };
  "POST /api/password/reset": { params: object; body: PasswordReset; answer: undefined };
  "GET /api/server": { params: object; body: undefined; answer: ServerFacts };
  "DELETE /api/session": { params: object; body: undefined; answer: undefined };
  "POST /api/session": { params: object; body: PasswordSignIn; answer: undefined };
  "POST /api/session/reauthenticate": { params: object; body: PasswordProof; answer: undefined };
  "POST /api/setup": { params: object; body: FirstOwner; answer: undefined };
  "POST /api/sign-up": { params: object; body: SignUpRequest; answer: undefined };
  "POST /api/sign-up/complete": { params: object; body: Founding; answer: undefined };
  "POST /api/stripe/webhook": { params: object; body: undefined; answer: undefined };
  "POST /api/webhooks/execute": { params: object; body: WebhookCall; answer: WebhookResult };
  "POST /api/webhooks/execute/stream": { params: object; body: WebhookCall; answer: undefined };
  "GET /api/workflow-templates": { params: object; body: undefined; answer: WorkflowTemplate[] };
  "GET /healthz": { params: object; body: undefined; answer: Health };
  "GET /metrics": { params: object; body: undefined; answer: undefined };
  "GET /openapi.json": { params: object; body: undefined; answer: unknown };
}

export interface AbilitiesRequest {
  searches_web: boolean;
  shares_workspace: boolean;
}

export interface AgentAbilities {
  can_run: boolean;
  run_problem: string;
  can_search: boolean;
  scans_files: boolean;
  searches_web: boolean;
  shares_workspace: boolean;
}

export interface AgentChange {
  name?: string | null;
  instructions?: string | null;
  model?: string | null;
}

export interface AgentNode {
  id: string;
  name?: string;
  position?: Position;
  type: "agent_orchestrator";
  agent?: string;
  prompt?: string;
  read_only?: boolean;
}

export interface AgentView {
  id: string;
  name: string;
  instructions: string;
  model: string;
  editor_access: boolean;
}

export interface AuditView {
  id: string;
  created_at: string;
  actor: string;
  action: string;
  target: string;
}

export interface Budgets {
  organization_usd: number | null;
  member_usd: number | null;
}

export interface Call {
  user_prompt?: string;
  system_prompt?: string;
  session_id?: string;
  variables?: unknown;
}

export interface Cause {
  code: string;
  message: string;
}

export interface ChatChange {
  title: string;
}

export interface ChatItems {
  seq: number;
  items: unknown[];
  more: boolean;
  running: boolean;
  state: unknown;
}

export interface ChatView {
  id: string;
  agent: string;
  title: string;
  status: "new" | "running" | "done" | "failed" | "paused" | "cancelled";
  updated: string;
  origin: "portal" | "editor" | "routine" | "workflow";
}

export interface CheckoutRequest {
  interval: "month" | "year";
}

export interface ConditionNode {
  id: string;
  name?: string;
  position?: Position;
  type: "if_node";
  condition?: string;
}

export interface CredentialRequest {
  name: string;
  url: string;
  headers?: Record<string, string> | null;
}

export interface CredentialView {
  id: string;
  name: string;
  url: string;
  header_names: string[];
}

export interface DeviceCodeRequest {
  client_id?: string;
  device?: string;
}

export interface DeviceCodes {
  device_code: string;
  user_code: string;
  verification_uri: string;
  verification_uri_complete: string;
  expires_in: number;
  interval: number;
}

export interface DeviceDecision {
  user_code: string;
  approve: boolean;
}

export interface DeviceLookup {
  user_code: string;
}

export interface DeviceToken {
  access_token: string;
  token_type: "Bearer";
}

export interface DeviceTokenRequest {
  client_id?: string;
  grant_type?: string;
  device_code?: string;
}

export interface Document {
  name: string;
  description?: string;
  graph: Graph;
}

export interface Edge {
  source: string;
  target: string;
  branch?: "true" | "false" | null;
}

export interface EditorAccepted {
  chat: string;
  is_spent: boolean;
}

export interface EditorAccess {
  editor_access: boolean;
}

export interface EditorAccessConfirmation {
  confirm: true;
}

export interface EditorBill {
  input_tokens: number;
  cached_input_tokens: number;
  output_tokens: number;
  cost_usd: number | null;
}

export interface EditorImage {
  type: "image";
  media_type: string;
  data: string;
}

export interface EditorMessage {
  agent: string;
  chat: string | null;
  words: EditorWords;
  read_only: boolean;
}

export interface EditorResult {
  call: string;
  text: string;
  is_error: boolean;
  images: EditorImage[];
  standing: Record<string, string>;
  steer: string;
  status: "done" | "failed" | "declined" | "denied" | "unknown" | "not_run";
  summary: string;
}

export interface EditorStopped {
  chat: string;
  bill: EditorBill;
}

export interface EditorWords {
  text: string;
  context: string;
  images: EditorImage[];
  standing: Record<string, string>;
}

export interface EditorWorking {
  call: string;
}

export interface ExtractionNode {
  id: string;
  name?: string;
  position?: Position;
  type: "output_parser";
  path?: string;
  if_missing?: "fail" | "null";
}

export interface Failure {
  error: Cause;
}

export interface FirstOwner {
  token: string;
  name: string;
  password: string;
  organization: string;
  email: string;
}

export interface ForgottenPassword {
  email: string;
}

export interface Founding {
  token: string;
  name: string;
  password: string;
  organization: string;
}

export interface Graph {
  nodes: (TriggerNode | TemplateNode | ModelNode | AgentNode | ConditionNode | ExtractionNode | HttpNode | McpNode | OutputNode)[];
  edges: Edge[];
  timeout_seconds?: number;
}

export interface GraphCheck {
  problems: GraphProblem[];
}

export interface GraphDraft {
  graph: Graph;
  workflow?: string | null;
}

export interface GraphProblem {
  node: string | null;
  message: string;
}

export interface Health {
  status: "ok";
}

export interface HttpNode {
  id: string;
  name?: string;
  position?: Position;
  url?: string;
  credential?: string;
  timeout_seconds?: number;
  type: "http_request";
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  headers?: Record<string, string>;
  body?: string;
  format?: "json" | "text";
  if_refused?: "fail" | "continue";
}

export interface ImportedWorkflow {
  problems: GraphProblem[];
  document: Document;
}

export interface IntegrationRequest {
  name: string;
  url: string;
  headers?: Record<string, string> | null;
}

export interface IntegrationView {
  id: string;
  name: string;
  url: string;
  header_names: string[];
  tools: string[];
  problem: string;
}

export interface InvitationPreview {
  org_id: string;
  organization: string;
  email: string;
  role: "member" | "admin" | "owner";
}

export interface InvitationRequest {
  email: string;
  role?: "member" | "admin" | "owner";
}

export interface InvitationView {
  id: string;
  email: string;
  role: "member" | "admin" | "owner";
  mailed: boolean;
  created_at: string;
  expires_at: string;
}

export interface KeyRequest {
  name: string;
}

export interface KeyView {
  id: string;
  name: string;
  hint: string;
  created_at: string;
  used_at: string | null;
}

export interface LinkToken {
  token: string;
}

export interface McpNode {
  id: string;
  name?: string;
  position?: Position;
  url?: string;
  credential?: string;
  timeout_seconds?: number;
  type: "mcp_tool";
  tool?: string;
  arguments?: string;
}

export interface Me {
  id: string;
  email: string;
  name: string;
  email_verified: boolean;
  has_password: boolean;
  organizations: OrganizationView[];
  csrf_token: string | null;
}

export interface MemberUsage {
  requests: number;
  failed_requests: number;
  unresolved_requests: number;
  unpriced_requests: number;
  input_tokens: number;
  cached_input_tokens: number;
  output_tokens: number;
  cost_usd: number | null;
  unresolved_usd: number;
  spent_usd: number;
  user_id: string;
  name: string;
  email: string;
  is_member: boolean;
  budget_usd: number | null;
  has_own_budget: boolean;
}

export interface MemberView {
  id: string;
  email: string;
  name: string;
  role: "member" | "admin" | "owner";
  email_verified: boolean;
  joined_at: string;
}

export interface MemoryRequest {
  text: string;
  shared?: boolean;
}

export interface MemoryText {
  text: string;
}

export interface MemoryView {
  id: string;
  text: string;
  shared: boolean;
  updated: string;
}

export interface ModelAbilities {
  context_window: number | null;
  max_output_tokens: number | null;
  efforts: ("none" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max")[] | null;
  images: boolean | null;
  tools: "native" | "text" | null;
  constrained: boolean | null;
}

export interface ModelNode {
  id: string;
  name?: string;
  position?: Position;
  type: "llm_call";
  model?: string;
  system?: string;
  prompt?: string;
}

export interface ModelOverrides {
  context_window?: number | null;
  max_output_tokens?: number | null;
  input_price?: number | null;
  cached_input_price?: number | null;
  cache_write_price?: number | null;
  output_price?: number | null;
  efforts?: ("none" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max")[] | null;
  images?: boolean | null;
  tools?: "native" | "text" | null;
}

export interface ModelRequest {
  context_window?: number | null;
  max_output_tokens?: number | null;
  input_price?: number | null;
  cached_input_price?: number | null;
  cache_write_price?: number | null;
  output_price?: number | null;
  efforts?: ("none" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max")[] | null;
  images?: boolean | null;
  tools?: "native" | "text" | null;
  name: string;
}

export interface ModelUsage {
  requests: number;
  failed_requests: number;
  unresolved_requests: number;
  unpriced_requests: number;
  input_tokens: number;
  cached_input_tokens: number;
  output_tokens: number;
  cost_usd: number | null;
  unresolved_usd: number;
  spent_usd: number;
  model: string;
}

export interface ModelView {
  id: string;
  provider: string;
  kind: string;
  name: string;
  context_window: number | null;
  max_output_tokens: number | null;
  input_price: number | null;
  output_price: number | null;
  abilities: ModelAbilities;
  price_tiers: PriceTier[];
  chosen: ModelOverrides;
}

export interface NewAgent {
  name: string;
  instructions?: string;
  model: string;
}

export interface NewChat {
  agent: string;
  title?: string | null;
}

export interface NewInvitation {
  id: string;
  email: string;
  role: "member" | "admin" | "owner";
  mailed: boolean;
  created_at: string;
  expires_at: string;
  link: string | null;
}

export interface NewKey {
  id: string;
  name: string;
  hint: string;
  created_at: string;
  used_at: string | null;
  key: string;
}

export interface NewMessage {
  command_id: string;
  text: string;
  read_only?: boolean;
}

export interface NewRun {
  user_prompt?: string;
  system_prompt?: string;
  session_id?: string;
  variables?: unknown;
  graph?: Graph | null;
}

export interface NodeRunView {
  node: string;
  status: "running" | "success" | "error" | "canceled" | "skipped";
  started_at: string;
  ended_at: string | null;
  branch: "true" | "false" | null;
  error: string | null;
  output: unknown;
}

export interface OAuthFailure {
  error: string;
  error_description: string;
}

export interface OidcOffer {
  google: boolean;
  organization: boolean;
  own: string | null;
}

export interface OidcPage {
  url: string;
}

export interface OidcSettings {
  issuer: string;
  client_id: string;
  client_secret: string;
}

export interface OidcStart {
  provider: string;
  next?: string;
  invitation?: string | null;
  again?: boolean;
}

export interface OidcView {
  issuer: string | null;
  client_id: string | null;
  redirect_uri: string;
  sign_in_url: string;
}

export interface OrganizationView {
  id: string;
  name: string;
  role: "member" | "admin" | "owner";
}

export interface OutputNode {
  id: string;
  name?: string;
  position?: Position;
  type: "output";
  template?: string;
  format?: "text" | "json";
}

export interface OwnBudget {
  usd: number | null;
}

export interface PageAgentView {
  items: AgentView[];
  next: number | null;
}

export interface PageAuditView {
  items: AuditView[];
  next: number | null;
}

export interface PageChatView {
  items: ChatView[];
  next: number | null;
}

export interface PageCredentialView {
  items: CredentialView[];
  next: number | null;
}

export interface PageIntegrationView {
  items: IntegrationView[];
  next: number | null;
}

export interface PageInvitationView {
  items: InvitationView[];
  next: number | null;
}

export interface PageKeyView {
  items: KeyView[];
  next: number | null;
}

export interface PageMemberUsage {
  items: MemberUsage[];
  next: number | null;
}

export interface PageMemberView {
  items: MemberView[];
  next: number | null;
}

export interface PageMemoryView {
  items: MemoryView[];
  next: number | null;
}

export interface PageModelView {
  items: ModelView[];
  next: number | null;
}

export interface PageProviderView {
  items: ProviderView[];
  next: number | null;
}

export interface PageRoutineView {
  items: RoutineView[];
  next: number | null;
}

export interface PageRunSummary {
  items: RunSummary[];
  next: number | null;
}

export interface PageSkillView {
  items: SkillView[];
  next: number | null;
}

export interface PageVersionSummary {
  items: VersionSummary[];
  next: number | null;
}

export interface PageWorkflowSummary {
  items: WorkflowSummary[];
  next: number | null;
}

export interface PasswordChange {
  current?: string | null;
  password: string;
}

export interface PasswordProof {
  password: string;
}

export interface PasswordReset {
  token: string;
  password: string;
}

export interface PasswordSignIn {
  email: string;
  password: string;
}

export interface PlanView {
  state: "off" | "trial" | "active" | "past_due" | "expired";
  summary: string;
  ends_at: string | null;
  renews: boolean;
  interval: string | null;
  intervals: ("month" | "year")[];
  has_subscription: boolean;
  has_billing: boolean;
}

export interface Position {
  x: number;
  y: number;
}

export interface PriceTier {
  above: number;
  input: number;
  output: number;
  cache_read: number | null;
  cache_write: number | null;
}

export interface ProviderChange {
  base_url?: string | null;
  key?: string | null;
  enabled?: boolean | null;
}

export interface ProviderRequest {
  kind: "anthropic" | "openai" | "gemini" | "openrouter" | "ollama" | "openai-compatible";
  name?: string | null;
  base_url?: string | null;
  key?: string | null;
}

export interface ProviderView {
  name: string;
  kind: "anthropic" | "openai" | "gemini" | "openrouter" | "ollama" | "openai-compatible";
  base_url: string;
  has_key: boolean;
  enabled: boolean;
}

export interface Registration {
  token: string;
  name: string;
  password: string;
}

export interface Renaming {
  name: string;
}

export interface RoleChange {
  role: "member" | "admin" | "owner";
}

export interface RoutineRequest {
  name: string;
  prompt: string;
  cron: string;
  time_zone: string;
  read_only?: boolean;
  enabled?: boolean;
}

export interface RoutineRun {
  chat: string;
}

export interface RoutineView {
  id: string;
  name: string;
  prompt: string;
  cron: string;
  time_zone: string;
  read_only: boolean;
  enabled: boolean;
  owner: string;
  is_own: boolean;
  next_run: string | null;
  last_run: string | null;
  last_chat: string | null;
  problem: string;
}

export interface RunSummary {
  id: string;
  status: "running" | "success" | "error" | "canceled";
  trigger: "webhook" | "mcp" | "test";
  version: number | null;
  created_at: string;
  ended_at: string | null;
  failed_node: string | null;
  error: string | null;
  member: string;
  is_own: boolean;
}

export interface RunView {
  id: string;
  status: "running" | "success" | "error" | "canceled";
  trigger: "webhook" | "mcp" | "test";
  version: number | null;
  created_at: string;
  ended_at: string | null;
  failed_node: string | null;
  error: string | null;
  member: string;
  is_own: boolean;
  graph: Graph;
  call: Call;
  nodes: NodeRunView[];
  output: unknown;
}

export interface ServerFacts {
  needs_setup: boolean;
  mail: boolean;
  sign_up: boolean;
}

export interface SignUpRequest {
  email: string;
}

export interface SkillContent {
  id: string;
  name: string;
  description: string;
  updated: string;
  text: string;
  files: Record<string, string>;
}

export interface SkillRequest {
  text: string;
  files?: Record<string, string> | null;
}

export interface SkillView {
  id: string;
  name: string;
  description: string;
  updated: string;
}

export interface StripePage {
  url: string;
}

export interface TemplateNode {
  id: string;
  name?: string;
  position?: Position;
  type: "prompt_template";
  template?: string;
}

export interface TriggerNode {
  id: string;
  name?: string;
  position?: Position;
  type: "webhook_input";
  path?: string;
  mcp_tool?: boolean;
}

export interface TurnReceipt {
  chat: string;
  turn: string;
}

export interface UsageReport {
  requests: number;
  failed_requests: number;
  unresolved_requests: number;
  unpriced_requests: number;
  input_tokens: number;
  cached_input_tokens: number;
  output_tokens: number;
  cost_usd: number | null;
  unresolved_usd: number;
  spent_usd: number;
  month: string;
  budget_usd: number | null;
  reserved_usd: number;
  models: ModelUsage[];
}

export interface VersionSummary {
  version: number;
  author: string;
  created_at: string;
}

export interface WaitingDevice {
  user_code: string;
  device: string;
  address: string;
  is_same_address: boolean;
  requested_at: string;
  expires_at: string;
}

export interface WebhookCall {
  user_prompt?: string;
  system_prompt?: string;
  session_id?: string;
  variables?: unknown;
  workflow_id?: string | null;
  webhook_path?: string | null;
  executionTimeoutMs?: number | null;
}

export interface WebhookFailure {
  error: string;
}

export interface WebhookResult {
  executionId: string;
  workflowId: string;
  status: "success" | "error" | "canceled";
  startedAt: string;
  completedAt: string;
  nodeResults: unknown[];
  output?: unknown;
  error?: string | null;
}

export interface WorkflowChange {
  name: string;
  description?: string;
  graph: Graph;
  base_version: number;
}

export interface WorkflowFile {
  content: string;
}

export interface WorkflowSummary {
  id: string;
  name: string;
  description: string;
  version: number;
  webhook_path: string | null;
  updated: string;
}

export interface WorkflowTemplate {
  name: string;
  description?: string;
  graph: Graph;
  id: string;
}

export interface WorkflowView {
  id: string;
  name: string;
  description: string;
  version: number;
  webhook_path: string | null;
  updated: string;
  graph: Graph;
}
