"""The shape of the user's `config.toml`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from handrail.protocol.messages import Effort

Count = Annotated[int, Meta(gt=0)]
Seconds = Annotated[float, Meta(gt=0)]
Price = Annotated[float, Meta(ge=0)]
Dollars = Price | Literal["none"]


class ModelSettings(Struct, forbid_unknown_fields=True, frozen=True):
    context_window: Count | None = None
    max_output_tokens: Count | None = None
    input_price: Price | None = None
    cached_input_price: Price | None = None
    cache_write_price: Price | None = None
    output_price: Price | None = None
    efforts: tuple[Effort, ...] | None = None
    images: bool | None = None
    draws: bool | None = None  # offer the provider's image tool, which is billed apart
    tools: Literal["native", "text"] | None = None
    constrained: bool | None = None  # the server can hold a reply to a JSON Schema


class ProviderSettings(Struct, forbid_unknown_fields=True, frozen=True):
    base_url: str | None = None
    timeout: Seconds | None = None  # the longest silence before a request counts as failed
    retries: Annotated[int, Meta(ge=0)] | None = None
    proxy: str | None = None
    ca_file: str | None = None


class CommandSettings(Struct, forbid_unknown_fields=True, frozen=True):
    allow: tuple[str, ...] = ()  # argument prefixes
    deny: tuple[str, ...] = ()
    background_after: Seconds = 120.0


class ContextSettings(Struct, forbid_unknown_fields=True, frozen=True):
    ranked_paths: Annotated[int, Meta(ge=10, le=500)] = 80
    index_megabytes: Annotated[int, Meta(ge=0, le=10_000)] = 200  # for each folder; 0 for no index
    total_characters: Count = 60_000
    file_characters: Count = 12_000
    diff_characters: Count = 20_000
    diagnostics: Count = 50


class UndoSettings(Struct, forbid_unknown_fields=True, frozen=True):
    max_megabytes: Count = 1000  # of saved copies, for each workspace


class HistorySettings(Struct, forbid_unknown_fields=True, frozen=True):
    purge_after_days: Annotated[int, Meta(gt=0, le=100_000)] | None = None


class ToolSettings(Struct, forbid_unknown_fields=True, frozen=True):
    allow: tuple[str, ...] = ()  # "fetch docs.python.org", "mcp time/*"
    deny: tuple[str, ...] = ()


class OAuthClient(Struct, forbid_unknown_fields=True, frozen=True, omit_defaults=True):
    issuer: str
    client_id: str
    client_secret: str | None = None
    redirect_uri: str | None = None


class McpServer(Struct, forbid_unknown_fields=True, frozen=True, omit_defaults=True):
    """A program to start, or else an address."""

    command: str | None = None
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str | None = None
    headers: dict[str, str] = {}
    sse: bool = False  # the server at `url` speaks the older HTTP+SSE transport
    oauth: OAuthClient | None = None  # where clients cannot register themselves
    workspace: str | None = None  # the only one in which it may run
    timeout: Seconds = 120.0  # of its start, and of one request
    enabled: bool = True


class BrowserSettings(Struct, forbid_unknown_fields=True, frozen=True):
    program: str | None = None  # Chrome, Chromium or Edge; by default the first that is found


class CompactionSettings(Struct, forbid_unknown_fields=True, frozen=True):
    recent_turns: Count = 12
    summary: Literal["model", "plain"] = "model"


class SubagentSettings(Struct, forbid_unknown_fields=True, frozen=True):
    max_depth: Annotated[int, Meta(ge=0, le=4)] = 2
    max_count: Annotated[int, Meta(gt=0, le=256)] = 32  # in one task, at all depths


class ProfileSettings(Struct, forbid_unknown_fields=True, frozen=True):
    model: str | None = None
    base_url: str | None = None
    effort: Effort | None = None
    access: Literal["read-only", "ask", "auto"] | None = None  # full access is never kept
    max_cost: Price | None = None
    max_steps: Count | None = None
    key_variable: str | None = None  # the environment variable that holds the key to use


Role = Literal["main", "subagent", "summary"]


class Restriction(Struct, forbid_unknown_fields=True, frozen=True, omit_defaults=True):
    local_only: bool = False
    providers: tuple[str, ...] | None = None


class RoleRule(Restriction, frozen=True):
    model: str | None = None  # PROVIDER:NAME, or a profile for its model, address and key
    fallbacks: Annotated[tuple[str, ...], Meta(max_length=10)] | None = None


class RoutingRules(Restriction, frozen=True):
    main: RoleRule = RoleRule()
    subagent: RoleRule = RoleRule()
    summary: RoleRule = RoleRule()


class RoutingSettings(RoutingRules, frozen=True):
    workspaces: dict[str, RoutingRules] = {}  # by folder


class SpendingSettings(Struct, forbid_unknown_fields=True, frozen=True):
    """A cap that is not set has a default, which spares the models on this machine."""

    per_task: Dollars | None = None
    per_day: Dollars | None = None
    per_month: Dollars | None = None
    tokens_per_task: Count | Literal["none"] | None = None  # where the price is unknown
    compare_with: str | None = None  # the model at whose prices local use is valued


Moment = Literal["before", "after", "end"]


class EndHook(Struct, forbid_unknown_fields=True, frozen=True):
    command: Annotated[str, Meta(min_length=1)]  # for the shell
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 60.0


class Hook(EndHook, frozen=True):
    tools: tuple[str, ...] = ()  # patterns, as are the files; none means all
    files: tuple[str, ...] = ()


class HookSettings(Struct, forbid_unknown_fields=True, frozen=True):
    before: tuple[Hook, ...] = ()
    after: tuple[Hook, ...] = ()
    end: tuple[EndHook, ...] = ()


class TeamSettings(Struct, forbid_unknown_fields=True, frozen=True):
    url: str | None = None
    agent_access: Literal["read-only", "ask", "auto", "full"] = "ask"  # the most for hosted agents
    proxy: str | None = None
    ca_file: str | None = None


class WorkflowSettings(Struct, forbid_unknown_fields=True, frozen=True):
    url: str | None = None  # by default the team server's
    id: Annotated[str, Meta(min_length=1, max_length=200)] | None = None  # it wins over the path
    webhook_path: Annotated[str, Meta(min_length=1, max_length=200)] = "vscode-l2m-agent"
    streaming: bool = True
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 300.0  # of a whole reply
    proxy: str | None = None
    ca_file: str | None = None


class EngineSettings(Struct, forbid_unknown_fields=True, frozen=True):
    idle_seconds: Seconds = 600.0


class Settings(Struct, forbid_unknown_fields=True, frozen=True):
    model: str | None = None
    effort: Effort | None = None
    exclude: tuple[str, ...] = ()  # gitignore patterns for files that the model must not see
    sandbox: Literal["bubblewrap", "landlock", "seatbelt", "none"] | None = None
    models: dict[str, ModelSettings] = {}
    providers: dict[str, ProviderSettings] = {}
    commands: CommandSettings = CommandSettings()
    tools: ToolSettings = ToolSettings()
    mcp: dict[str, McpServer] = {}
    browser: BrowserSettings = BrowserSettings()
    hooks: HookSettings = HookSettings()
    context: ContextSettings = ContextSettings()
    compaction: CompactionSettings = CompactionSettings()
    subagents: SubagentSettings = SubagentSettings()
    profiles: dict[str, ProfileSettings] = {}
    routing: RoutingSettings = RoutingSettings()
    spending: SpendingSettings = SpendingSettings()
    undo: UndoSettings = UndoSettings()
    history: HistorySettings = HistorySettings()
    team: TeamSettings = TeamSettings()
    workflow: WorkflowSettings = WorkflowSettings()
    engine: EngineSettings = EngineSettings()
