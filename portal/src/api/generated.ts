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
  "POST /api/orgs": { params: object; body: Renaming; answer: OrganizationView };
  "GET /api/orgs/{org}": { params: { org: string }; body: undefined; answer: OrganizationView };
  "PATCH /api/orgs/{org}": { params: { org: string }; body: Renaming; answer: OrganizationView };
  "GET /api/orgs/{org}/audit": { params: { org: string; offset?: number; limit?: number }; body: undefined; answer: PageAuditView };
  "GET /api/orgs/{org}/budgets": { params: { org: string }; body: undefined; answer: Budgets };
  "PUT /api/orgs/{org}/budgets": { params: { org: string }; body: Budgets; answer: Budgets };
  "PUT /api/orgs/{org}/budgets/members/{user}": { params: { user: string; org: string }; body: OwnBudget; answer: OwnBudget };
  "GET /api/orgs/{org}/chats/{chat}/events": { params: { chat: string; org: string }; body: undefined; answer: undefined };
  "POST /api/orgs/{org}/gateway/{provider}/{path}": { params: { provider: string; path: string; org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/invitations": { params: { org: string; offset?: number; limit?: number }; body: undefined; answer: PageInvitationView };
  "POST /api/orgs/{org}/invitations": { params: { org: string }; body: InvitationRequest; answer: NewInvitation };
  "DELETE /api/orgs/{org}/invitations/{invitation}": { params: { invitation: string; org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/members": { params: { org: string; offset?: number; limit?: number }; body: undefined; answer: PageMemberView };
  "DELETE /api/orgs/{org}/members/{user}": { params: { user: string; org: string }; body: undefined; answer: undefined };
  "PATCH /api/orgs/{org}/members/{user}": { params: { user: string; org: string }; body: RoleChange; answer: MemberView };
  "DELETE /api/orgs/{org}/membership": { params: { org: string }; body: undefined; answer: undefined };
  "GET /api/orgs/{org}/models": { params: { org: string; offset?: number; limit?: number }; body: undefined; answer: PageModelView };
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
  "GET /healthz": { params: object; body: undefined; answer: Health };
  "GET /metrics": { params: object; body: undefined; answer: undefined };
  "GET /openapi.json": { params: object; body: undefined; answer: unknown };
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

export interface Cause {
  code: string;
  message: string;
}

export interface CheckoutRequest {
  interval: "month" | "year";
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

export interface Health {
  status: "ok";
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

export interface ModelAbilities {
  context_window: number | null;
  max_output_tokens: number | null;
  efforts: ("none" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max")[] | null;
  images: boolean | null;
  tools: "native" | "text" | null;
  constrained: boolean | null;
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

export interface OAuthFailure {
  error: string;
  error_description: string;
}

export interface OrganizationView {
  id: string;
  name: string;
  role: "member" | "admin" | "owner";
}

export interface OwnBudget {
  usd: number | null;
}

export interface PageAuditView {
  items: AuditView[];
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

export interface PageModelView {
  items: ModelView[];
  next: number | null;
}

export interface PageProviderView {
  items: ProviderView[];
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

export interface ServerFacts {
  needs_setup: boolean;
  mail: boolean;
  sign_up: boolean;
}

export interface SignUpRequest {
  email: string;
}

export interface StripePage {
  url: string;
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

export interface WaitingDevice {
  user_code: string;
  device: string;
  address: string;
  is_same_address: boolean;
  requested_at: string;
  expires_at: string;
}
