"""Starting, controlling and answering."""

from typing import Annotated

from msgspec import Meta, Struct

from handrail.protocol.changes import FileTexts
from handrail.protocol.events import FollowUpMode
from handrail.protocol.messages import Effort, Image
from handrail.protocol.methods.base import Access, Empty, Mutation, Params, Table
from handrail.protocol.methods.context import Attachment, EditorContext
from handrail.protocol.settings import McpServer

HOSTED = "agent:"  # before a hosted agent's name, where a task would name its model
WORKFLOW = "workflow:"  # the same, for a workflow


class StartTask(Mutation, kw_only=True):
    """Starts a task, makes the caller its controller, and subscribes it to the chat.

    A term that is not given comes from the profile, or else from the task that is resumed or
    followed up, or else from the settings.
    """

    prompt: str = ""
    resume: bool = False  # go on with the chat's unfinished work, with no new prompt
    approve_plan: bool = False  # carry out the plan that awaits approval; a prompt is optional
    follow_up: FollowUpMode | None = None  # what to do with it if the chat is at work
    folders: Annotated[list[str], Meta(min_length=1)]  # relative paths start at the first
    images: list[Image] = []
    attachments: list[Attachment] = []  # these four are as in `context/preview`
    pinned: list[str] = []
    ide_context: bool = True
    editor: EditorContext | None = None
    reviewed: str | None = None  # the token of a preview
    chat: str | None = None  # by default a new chat
    new_chat: Annotated[str, Meta(pattern=r"^[0-9a-f]{10}\Z")] | None = None  # the id to give it
    continue_latest: bool = False
    worktree: bool = False  # give the chat a git worktree, in which all its later tasks stay
    # The name or id of a hosted agent, or "" for the local one. By default the chat's, or in a new
    # chat the selected one. A hosted agent has its own model, so that of the request is ignored.
    # So has a workflow: `workflow:` is the one in the settings, `workflow:NAME` any other.
    agent: str | None = None
    profile: str | None = None
    key: str | None = None  # for this task alone, and never stored
    mcp_servers: dict[str, McpServer] = {}  # beside the user's own; likewise never stored
    model: str | None = None
    base_url: str | None = None
    effort: Effort | None = None
    access: Access | None = None  # in the end "ask"
    confirmed_root: str | None = None  # for full access: the root that the user confirmed it for
    trusted: bool = True  # false in an editor's restricted mode
    max_cost: Annotated[float, Meta(ge=0)] | None = None
    max_steps: Annotated[int, Meta(gt=0, le=10**9)] | None = None
    detach: bool = False  # go on when the controller leaves; what needs approval is then declined
    can_approve: bool = True


class TaskReceipt(Struct):
    chat: str
    task: str  # for a follow-up that has to wait, the task that is at work
    follow_up: int | None = None  # its id, if it has to wait


class Terms(Struct, frozen=True):
    """What a task runs under."""

    model: str
    base_url: str | None
    effort: Effort | None
    access: Access
    max_cost: float | None
    max_steps: int | None
    profile: str | None
    has_own_key: bool
    folders: tuple[str, ...] = ()
    is_restored: bool = False  # they come from a backup, so carrying the task on inherits no grant

    @property
    def is_hosted(self) -> bool:
        """A server does the thinking."""
        return self.model.startswith((HOSTED, WORKFLOW))


class ControlTask(Mutation, kw_only=True):
    chat: str


class TakeControl(Mutation, kw_only=True):
    """Of a running task. Its controller becomes an observer. It resumes nothing."""

    chat: str
    can_approve: bool = True


class AnswerQuestion(Mutation, kw_only=True):
    chat: str
    id: int
    answer: Annotated[str, Meta(min_length=1, max_length=100_000)]


class Profile(Struct):
    name: str
    model: str | None
    effort: Effort | None
    access: Access | None
    max_cost: float | None
    max_steps: int | None


class ProfileListing(Struct):
    profiles: list[Profile]


class AnswerApproval(Mutation, kw_only=True):
    chat: str
    id: int
    digest: str
    approve: bool
    always: bool = False


class ReadApproval(Params, kw_only=True):
    chat: str
    id: int
    path: str | None = None  # which file of a patch; by default the first


METHODS: Table = {
    "task/start": (StartTask, TaskReceipt),
    "task/pause": (ControlTask, Empty),
    "task/stop": (ControlTask, Empty),
    "control/take": (TakeControl, Empty),
    "question/answer": (AnswerQuestion, Empty),
    "profile/list": (Params, ProfileListing),
    "approval/answer": (AnswerApproval, Empty),
    "approval/texts": (ReadApproval, FileTexts),
}
