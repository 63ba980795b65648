"""What passes between an engine and the team server while a hosted agent answers one message.

The engine opens every connection, and names the message by a token that only it knows. Each of
its requests can be repeated, and each new stream tells all again, so any node can take over.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from handrail.protocol.items import CallStatus, TaskStatus
from handrail.protocol.messages import Image, Usage

TOKEN_HEADER = "Handrail-Link"
READING_TOOLS = ("read_file", "list_files", "search_files")
TOOLS = (*READING_TOOLS, "edit_file", "write_file", "run")

MAX_CHARACTERS = 1_000_000  # of a message, an answer or a result
MAX_ARGUMENT_CHARACTERS = 4_000_000
MAX_LINE_CHARACTERS = 2000
MAX_IMAGES = 20

Id = Annotated[str, Meta(pattern=r"^[0-9A-Za-z_-]{1,100}\Z")]
Line = Annotated[str, Meta(max_length=MAX_LINE_CHARACTERS)]
Prose = Annotated[str, Meta(max_length=MAX_CHARACTERS)]
Number = Annotated[int, Meta(ge=0, le=10**12)]


class Words(Struct, frozen=True):
    """Something for the agent to read."""

    text: str  # shown in the chat's history
    context: str  # goes before it, to the model alone
    images: list[Image]
    standing: dict[str, str]  # as in `Said`


class Message(Struct, frozen=True):
    agent: str
    chat: str | None  # the server's; None for a new one
    words: Words
    read_only: bool


class Accepted(Struct, frozen=True):
    chat: Id
    is_spent: bool  # the message was sent before, and its reply has failed or lost the editor


class Working(Struct, frozen=True):
    """Asks whether a call still stands, and earns it more time."""

    call: str


class Result(Struct, frozen=True):
    call: str
    text: str
    is_error: bool
    images: tuple[Image, ...]
    standing: dict[str, str]
    steer: str  # the user's own words in `text`
    status: CallStatus  # these two are for the chat's history
    summary: str


class Bill(Struct, frozen=True):
    input_tokens: Number
    cached_input_tokens: Number
    output_tokens: Number
    cost_usd: Annotated[float, Meta(ge=0, le=10**9)] | None

    @property
    def usage(self) -> Usage:
        return Usage(self.input_tokens, self.cached_input_tokens, self.output_tokens)


class Stopped(Struct, frozen=True):
    chat: Id
    bill: Bill


class _Frame(Struct, tag_field="type", frozen=True):
    pass


class Spoken(_Frame, tag="spoken", frozen=True):
    id: Number
    kind: Literal["answer", "thinking"]
    text: Prose
    streaming: bool


class Used(_Frame, tag="used", frozen=True):
    """A tool of the server's own."""

    id: Number
    title: Line
    status: CallStatus | Literal["running"]
    summary: Line


class Noted(_Frame, tag="noted", frozen=True):
    id: Number
    level: Literal["info", "warning"]
    text: Line
    is_compaction: bool = False


class Delivered(_Frame, tag="delivered", frozen=True):
    id: Number
    file: Id
    name: Line
    size: Number
    scan: Literal["clean", "unscanned"]


class More(_Frame, tag="more", frozen=True):
    id: Number
    text: Prose


class Dropped(_Frame, tag="dropped", frozen=True):
    id: Number


class Afresh(_Frame, tag="afresh", frozen=True):
    """Drop all that is unfinished. What still stands comes again."""


class Asked(_Frame, tag="asked", frozen=True):
    call: Id  # unique in the chat
    name: Line
    arguments: Annotated[str, Meta(max_length=MAX_ARGUMENT_CHARACTERS)]
    wait: Annotated[float, Meta(ge=1)]  # seconds without a word after which it is given up


class Closed(_Frame, tag="closed", frozen=True):
    """Every call is void, and the reply goes on without the editor."""

    reason: Line


class Finished(_Frame, tag="finished", frozen=True):
    status: TaskStatus
    reason: Line | None
    text: Prose
    bill: Bill
    code: int | None = None


Shown = Spoken | Used | Noted | Delivered
Frame = Shown | More | Dropped | Afresh | Asked | Closed | Finished


def path_of(organization: str, step: str) -> str:
    return f"/api/orgs/{organization}/editor/{step}"
