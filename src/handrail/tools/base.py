"""What a tool is. It prepares a plan; only the gate executes one."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from msgspec import Struct, field

from handrail.host.activity import FileActivity
from handrail.host.editors import Editors
from handrail.host.environment import Shell
from handrail.host.files import MAX_FILE_BYTES
from handrail.host.jobs import Jobs
from handrail.host.paths import locate
from handrail.library.shelves import Shelves
from handrail.policy.privacy import Privacy
from handrail.policy.redaction import Redactor
from handrail.protocol.effects import Effect, Place
from handrail.protocol.items import TaskPlan, ToolKind
from handrail.protocol.messages import Image
from handrail.protocol.settings import Settings
from handrail.tools.coverage import Coverage

if TYPE_CHECKING:
    from handrail.host.sandbox import Confined
    from handrail.policy.exclusions.quotes import ExcludedLines


class Arguments(Struct, forbid_unknown_fields=True, frozen=True):
    pass


A = TypeVar("A", bound=Arguments)


class Bench(Struct, frozen=True):
    """What the tools of one task work with."""

    chat: str
    task: str
    folders: list[str]
    env: Mapping[str, str]
    outside_env: Mapping[str, str]  # its PATH has no folder of the workspace
    shell: Shell
    settings: Settings
    editors: Editors
    activity: FileActivity
    jobs: Jobs
    privacy: Privacy
    redactor: Redactor
    seen: Mapping[str, str]  # by path, the digest of the content that the model knows
    blob: Callable[[str], bytes | None]
    is_trusted: bool
    shelves: Shelves
    ripgrep_jail: Sequence[str] = ()  # a command that ripgrep is started through
    max_file_bytes: int = MAX_FILE_BYTES  # for reading and editing
    coverage: Coverage = field(default_factory=Coverage)
    encodings: dict[str, str] = {}  # as named by the model, by path
    held: dict[str, Any] = {}  # by tool, what it keeps between calls
    closing: AsyncExitStack = field(default_factory=AsyncExitStack)  # unwound as the task ends

    def locate(self, path: str | None) -> Place:
        return locate(path or ".", self.folders)

    def screened(self, output: str, excluded: "ExcludedLines | None" = None) -> str:
        """A command's output, fit for the model. Cut it only afterwards: half a key is missed."""
        output = self.privacy.hide_diffs(output)
        return self.redactor.mask(output, excluded.spans(output) if excluded else ())


class Outcome(Struct, frozen=True):
    text: str  # for the model
    summary: str = ""  # for the user
    failed: bool = False
    output: str = ""  # for the user, from a command
    images: tuple[Image, ...] = ()
    exit_code: int | None = None
    job: str | None = None
    unsaved: tuple[str, ...] = ()
    also_changed: tuple[str, ...] = ()
    seen: dict[str, str] = {}
    blobs: dict[str, bytes] = {}
    request: str = ""  # these three are as in `Settled`
    standing: dict[str, str] = {}
    loaded: tuple[str, ...] = ()
    check: str = ""  # the same
    screenshots: tuple[str, ...] = ()  # names among `blobs`, for the user alone


class Brief(Arguments, frozen=True):
    objective: str
    may_edit: bool = False


Cited = Sequence[tuple[Place, int, int]]  # files, each with a first and a last line or zeros


class Desk(Protocol):
    """What tools can do in the chat itself."""

    def show_plan(self, plan: TaskPlan) -> None: ...

    async def ask(self, question: str, choices: list[str]) -> str | None: ...

    async def delegate(self, briefs: Sequence[Brief]) -> Outcome: ...

    async def load(self, names: Sequence[str]) -> Outcome: ...

    def evidence(self, number: int, start: int) -> str: ...

    def find_evidence(self, query: str) -> list[str]: ...

    def propose(self, fact: str, cited: Cited, calls: Sequence[int], bench: Bench) -> str: ...


Progress = Callable[[str], None]
Confine = Callable[[Sequence[str], str, Mapping[str, str], int | None, bool], Awaitable["Confined"]]


class Permit(Struct, frozen=True):
    """What the gate hands to a plan that it has admitted."""

    progress: Progress
    confine: Confine | None  # set if the command must run in the sandbox
    desk: Desk
    was_approved: bool  # by a person
    verdict: Callable[[Effect], str]  # "allow", "ask" or "deny", for what the plan leads to
    excluded: "ExcludedLines | None" = None  # set if a program could read excluded files

    def screen(self, bench: Bench) -> Callable[[str], str]:
        return partial(bench.screened, excluded=self.excluded)


class Plan(Struct, frozen=True):
    """`execute` may return a further plan, as when an edit has first to read its file."""

    effect: Effect
    execute: Callable[[Permit], Awaitable["Outcome | Plan"]]
    diff: str = ""
    blobs: dict[str, bytes] = {}  # stored with the intent
    while_flushing: Callable[[], None] | None = None  # starts work in a thread, with no effect


class Tool(Struct, Generic[A], frozen=True):
    name: str
    kind: ToolKind
    description: str
    arguments: type[A]
    title: Callable[[A], str]
    prepare: Callable[[A, Bench], Plan]
    schema: dict[str, Any] | None = None  # of a foreign tool, whose `arguments` is `dict`
    is_watched: bool = False  # as in `ToolItem`

    @property
    def only_reads(self) -> bool:
        return self.kind in ("read", "search")


AnyTool = Tool[Any]


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
