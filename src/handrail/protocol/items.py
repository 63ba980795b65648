"""What a client shows. Items are ready for display, and ordered within a chat by `id`.

Their text comes from users, models and tools: a client must show it as text.
"""

from typing import Literal

from msgspec import Struct

from handrail.protocol.messages import Usage

TaskStatus = Literal["done", "failed", "paused", "cancelled"]
CapName = Literal["task", "day", "month", "tokens"]  # tokens: of a task with no known price
CallStatus = Literal["done", "failed", "declined", "denied", "unknown", "not_run"]
FactStatus = Literal["proposed", "accepted", "rejected", "erased"]
# A call of the kind "chat" has an item of its own, such as a plan: show it only if it failed.
ToolKind = Literal["read", "search", "edit", "run", "chat", "other"]


class _Item(Struct, tag_field="type"):
    id: int
    task: str


class PromptItem(_Item, tag="prompt"):
    text: str
    model: str
    at: float  # seconds since the epoch
    images: int = 0
    attached: tuple[str, ...] = ()  # names, for display
    resumed: bool = False  # there was no prompt: the chat's unfinished work went on


class SteerItem(_Item, tag="steer"):
    """A message from the user that joined a task at work."""

    text: str
    attached: tuple[str, ...] = ()


class AnswerItem(_Item, tag="answer"):
    """Markdown from the model. While `streaming`, deltas extend `text`."""

    text: str
    streaming: bool = False


class ThinkingItem(_Item, tag="thinking"):
    text: str
    streaming: bool = False


class Ruling(Struct, frozen=True):
    """Why a call could go ahead, or could not. It stays at "asked" if no answer came."""

    verdict: Literal["allowed", "asked", "approved", "declined", "denied", "not_run"]
    basis: str  # the mode or rule


class ToolItem(_Item, tag="tool"):
    """While a command is `running`, deltas extend `text`; the final item replaces it.

    Its `id` is also that of its evidence.
    """

    kind: ToolKind
    title: str  # "Edit src/app.py"
    status: CallStatus | Literal["running"]
    summary: str = ""  # "+3 -1", "exit 1", or the cause of a failure
    diff: str = ""  # unified hunks, without file headers
    text: str = ""  # bounded output of a command
    is_check: bool = False  # the command tests, lints, type-checks or builds
    screenshots: tuple[str, ...] = ()  # names for `screenshot/read`
    path: str = ""  # absolute: the file or folder that it reads or edits
    ruling: Ruling | None = None  # None if it failed before there was anything to decide
    is_watched: bool = False  # a workflow's command, which an editor shows in a terminal


class PatchedFile(Struct, frozen=True):
    path: str  # as it is shown, and as `approval/texts` takes it
    kind: Literal["created", "changed", "deleted"]
    added: int
    removed: int
    diff: str  # unified hunks, without file headers


class Proposal(Struct, frozen=True):
    """Marks an approval as a workflow's. No mode and no rule answers it, and it saves no rule."""

    workflow: str
    kind: Literal["patch", "command"]
    description: str  # in the workflow's own words
    number: int  # those of one reply are asked in turn
    total: int
    files: tuple[PatchedFile, ...] = ()


class ApprovalItem(_Item, tag="approval"):
    title: str
    digest: str  # an answer must repeat it
    state: Literal["open", "approved", "declined", "void"]
    reason: str = ""
    command: str = ""
    program: str = ""  # the full path of what would be started for the command
    diff: str = ""
    rule: str | None = None  # what answering with `always` would allow from now on
    proposal: Proposal | None = None


class QuestionItem(_Item, tag="question"):
    text: str
    choices: list[str]  # any other answer is welcome too
    state: Literal["open", "answered", "void"]
    answer: str = ""


class PlanStep(Struct, frozen=True):
    text: str
    status: Literal["todo", "doing", "done"]


class TaskPlan(Struct, frozen=True):
    steps: list[PlanStep]
    criteria: list[str]  # how to tell that the work is complete


class PlanItem(_Item, tag="plan"):
    """One to a task, replaced as the plan changes."""

    plan: TaskPlan


class SubagentItem(_Item, tag="subagent"):
    chat: str  # `chat/open` gives the subagent's own items
    objective: str
    is_read_only: bool
    status: TaskStatus | Literal["running"]
    text: str = ""  # what it is doing, or in the end its answer
    steps: int = 0
    cost_usd: float | None = None


class CompactionItem(_Item, tag="compaction"):
    title: str
    tokens_before: int
    tokens_after: int
    text: str = ""  # the summary as the user reads it; empty if no turns were summarised


class FactItem(_Item, tag="fact"):
    """What the agent proposes to remember. It is replaced as the user decides."""

    fact: str  # its id in the `memory` inspector
    decision: FactStatus
    text: str = ""
    evidence: tuple[str, ...] = ()


class FileItem(_Item, tag="file"):
    """A file that a hosted agent has sent. Only the chat's member can download it."""

    name: str
    size: int  # in bytes
    scan: Literal["clean", "unscanned"]
    url: str


class WorkflowNode(Struct, frozen=True):
    id: str
    kind: str
    status: Literal["running", "done", "failed", "skipped", "stopped"]
    error: str = ""


class WorkflowItem(_Item, tag="workflow"):
    """One run of a workflow, replaced as its nodes start and end."""

    name: str
    status: Literal["running", "done", "failed", "stopped"]
    nodes: list[WorkflowNode] = []

    def nodes_at_rest(self) -> list[WorkflowNode]:
        return [
            WorkflowNode(node.id, node.kind, "stopped") if node.status == "running" else node
            for node in self.nodes
        ]


class AttachmentItem(_Item, tag="attachment"):
    """A file that a workflow offers. Only `attachment/save` fetches it."""

    name: str
    media_type: str
    size: int | None  # in bytes, as far as the workflow says
    host: str  # that it would come from; empty if it came with the reply
    source: str  # for the engine


class NoticeItem(_Item, tag="notice"):
    level: Literal["info", "warning"]
    text: str


class FileSummary(Struct):
    path: str
    added: int
    removed: int


class CommandSummary(Struct, omit_defaults=True):
    command: str
    exit_code: int | None  # None if it was stopped or is still running
    stale: bool  # it did not see the final text of the edited files
    in_browser: bool = False  # no command, but assertions on a page: 0 if they held, else 1


class ResultItem(_Item, tag="result"):
    """The last item of every task. All but `text` comes from the record, not from the model."""

    status: TaskStatus
    reason: str | None
    chat: str
    text: str
    files: list[FileSummary]
    commands: list[CommandSummary]
    usage: Usage
    cost_usd: float | None
    at: float
    cap: CapName | None = None  # the spending cap that paused it
    raise_to: float | None = None  # a value for that cap that would let the task go on
    estimated: bool = False  # `usage` is, because a model that was used counts no tokens
    code: int | None = None  # `reason` for programs, as in `protocol/errors.py`


Item = (
    PromptItem
    | SteerItem
    | AnswerItem
    | ThinkingItem
    | ToolItem
    | ApprovalItem
    | QuestionItem
    | PlanItem
    | SubagentItem
    | CompactionItem
    | FactItem
    | FileItem
    | WorkflowItem
    | AttachmentItem
    | NoticeItem
    | ResultItem
)
