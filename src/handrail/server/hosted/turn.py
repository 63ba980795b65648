"""One reply of a hosted agent, as its tools see it."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Literal, Protocol

from msgspec import Struct

from handrail.agent.journal import Journal
from handrail.agent.loop import Answered
from handrail.policy.redaction import Redactor
from handrail.protocol.messages import AssistantMessage, Image, ToolCall, ToolSpec
from handrail.server.hosted.tables import Agent, Chat
from handrail.server.services import Services

Origin = Literal["portal", "editor", "routine", "workflow"]


class Order(Struct, frozen=True):
    """The message that begins a turn."""

    text: str
    origin: Origin = "portal"
    read_only: bool = False
    context: str = ""  # goes to the model before the text, and is not shown
    images: tuple[Image, ...] = ()
    details: dict[str, str] = {}  # for the hands
    standing: dict[str, str] = {}  # the parts of the context that no compaction drops


@dataclass
class Turn:
    id: str
    services: Services
    agent: Agent  # these two rows are as they were when this node took the turn
    chat: Chat
    order: Order
    journal: Journal
    redactor: Redactor
    flush: Callable[[], Awaitable[None]]  # returns once the database has all that was written
    closing: AsyncExitStack = field(default_factory=AsyncExitStack)  # unwound as the turn ends
    on_compaction: list[Callable[[], None]] = field(default_factory=list)
    is_handed_over: bool = False  # if so, a cancellation is no stop: the turn goes on elsewhere

    @property
    def user_id(self) -> str:
        return self.chat.user_id

    @property
    def origin(self) -> Origin:
        return self.order.origin

    @property
    def read_only(self) -> bool:
        return self.order.read_only

    def compacted(self) -> None:
        for listener in self.on_compaction:
            listener()

    def call_key(self, call: ToolCall) -> str:
        """Names a call of the latest reply, in the same way on any node that takes over."""
        messages = (line.message for line in reversed(self.journal.transcript.lines))
        reply = next(message for message in messages if isinstance(message, AssistantMessage))
        return f"{self.id}-{self.journal.tally.steps}-{reply.calls.index(call)}"


class Hands(Protocol):
    """A set of tools.

    Before a call that does more than read, its intent is in the database. In `answer`, a
    `HandrailError` fails the call and `Paused` ends the reply.
    """

    @property
    def specs(self) -> Sequence[ToolSpec]: ...

    @property
    def instructions(self) -> str:
        """Added to the system prompt."""

    @property
    def asks_again(self) -> bool:
        """Whether a call that a crash interrupted may be put again, under the same key."""

    def only_reads(self, call: ToolCall) -> bool: ...

    async def answer(self, call: ToolCall) -> Answered: ...
