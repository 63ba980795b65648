"""The entries of a chat's append-only log. What the model sees is a view of them."""

from msgspec import Struct

from handrail.protocol.changes import Change
from handrail.protocol.effects import Lasting
from handrail.protocol.items import TaskPlan, TaskStatus, ToolItem
from handrail.protocol.messages import AssistantMessage, ToolResult, Usage, UserMessage

MEMORY = "memory"
STANDING_LABELS = ("environment", "instructions", MEMORY)  # how those of `Said.standing` begin
FOLDER_INSTRUCTIONS = "instructions_for_folder"
SKILL_CATALOG = "instructions_on_skills"


class _Entry(Struct, tag_field="type", omit_defaults=True, frozen=True):
    pass


class Began(_Entry, tag="began", frozen=True):
    task: str
    root: str  # of the workspace, which may have moved since
    surroundings: str  # digests of the context that the model has been sent, as JSON
    origin: str = ""  # the task that this one resumes, or that that one resumed


class Said(_Entry, tag="said", frozen=True):
    message: UserMessage | AssistantMessage
    evidence: int = 0  # the id of its item
    request: str = ""  # the user's own words in it, which no compaction drops
    standing: dict[str, str] = {}  # nor these: instructions by label, empty where one has gone
    continues: bool = False  # it asks for the rest of an answer that was cut off


class Spent(_Entry, tag="spent", frozen=True):
    usage: Usage
    cost_usd: float | None
    is_estimate: bool = False


class Intended(_Entry, tag="intended", frozen=True):
    """The first unanswered call is about to have this effect. On disk before it begins."""

    effect: Lasting
    item: ToolItem
    done: "Settled | None" = None  # the call itself is over, and its hooks are about to run


class Hooked(_Entry, tag="hooked", frozen=True):
    """A `before` hook is about to run. The next `Delegated` holds what it changed."""


class Settled(_Entry, tag="settled", frozen=True):
    """The outcome of the first unanswered call."""

    result: ToolResult
    took_effect: bool = False
    exit_code: int | None = None
    job: str | None = None  # the background job that the command became
    unsaved: tuple[str, ...] = ()  # files whose latest text a command could not see
    seen: dict[str, str] = {}  # by path, the digest of the content that the model now knows
    changes: tuple[Change, ...] = ()
    made_folders: tuple[str, ...] = ()  # by a command; each ends with a separator
    lost_folders: tuple[str, ...] = ()
    not_covered: tuple[str, ...] = ()  # what undo cannot take back, in words
    also_changed: tuple[str, ...] = ()  # the same, for what is seldom missed
    evidence: int = 0  # the id of its item
    label: str = ""  # the call and its outcome, in one line
    blobs: tuple[str, ...] = ()  # where the rest of its output is
    request: str = ""  # these two are as in `Said`
    standing: dict[str, str] = {}
    loaded: tuple[str, ...] = ()  # tools that are on offer from now on
    check: str = ""  # what the browser asserted; `exit_code` is 0 if it held


class Planned(_Entry, tag="planned", frozen=True):
    plan: TaskPlan


class Spawned(_Entry, tag="spawned", frozen=True):
    """The first unanswered call has these subagents, each with a log of its own."""

    chats: list[str]


class Delegated(_Entry, tag="delegated", frozen=True):
    """What a subagent or a hook did, which counts as this task's work."""

    effect: Lasting | None
    outcome: Settled


class Compacted(_Entry, tag="compacted", frozen=True):
    """Positions count the chat's messages, also those that a rewind hides."""

    hidden: list[str]  # the rewound tasks at the time; with others this entry is void
    start: int  # `summary` stands for all before this
    summary: str
    notes: str = ""  # the part of it that a model wrote
    shortened_before: int = 0  # tool output before this is cut down to `kept_characters`
    kept_characters: int = 0


class MemoryReset(_Entry, tag="memory_reset", frozen=True):
    """All earlier compactions are void."""


class JobExited(_Entry, tag="job_exited", frozen=True):
    job: str
    exit_code: int


class Ended(_Entry, tag="ended", frozen=True):
    status: TaskStatus


Undone = dict[str, dict[str, list[int]]]  # by task and path, the numbers of the undone hunks


class Reverted(_Entry, tag="reverted", frozen=True):
    """The user undid or redid something."""

    undone: Undone  # the new state of the files that this touched
    hidden: list[str]  # all the tasks that a rewind now keeps from the model
    is_undo: bool = False
    note: str = ""  # for the model


class Kept(_Entry, tag="kept", frozen=True):
    hunks: list[str]


class Linked(_Entry, tag="linked", frozen=True):
    """A message is about to go to a hosted agent."""

    address: str
    organization: str
    agent: str
    name: str
    chat: str | None  # the server's
    token: str  # with the member's key, it lets its holder answer the reply's calls
    origin: str  # as in `Began`
    start: int  # the message is what the user said between these positions
    end: int
    hidden: list[str]
    is_read_only: bool


class Relayed(_Entry, tag="relayed", frozen=True):
    """How far the latest message and its reply have come."""

    chat: str | None = None
    sent: int = 0  # the agent has the user's words up to this position
    hidden: list[str] | None = None  # and knows of this rewind
    items: tuple[int, ...] = ()  # the server's, which the chat now shows
    is_over: bool = False


class Consulted(_Entry, tag="consulted", frozen=True):
    """The chat is with this workflow."""

    address: str
    listed_id: str  # on the team server; empty for the one in the settings
    name: str


Entry = (
    Began
    | Said
    | Spent
    | Intended
    | Hooked
    | Settled
    | Planned
    | Spawned
    | Delegated
    | Compacted
    | MemoryReset
    | JobExited
    | Ended
    | Reverted
    | Kept
    | Linked
    | Relayed
    | Consulted
)
