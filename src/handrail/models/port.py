"""What the loop needs from a model, whoever provides it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, Protocol

from msgspec import Struct

from handrail.models.charges import Grant, Quote
from handrail.protocol.errors import HandrailError, KeyRefusedError
from handrail.protocol.messages import (
    AssistantMessage,
    Effort,
    Image,
    Message,
    ModelInfo,
    ModelListing,
    ToolSpec,
    Usage,
)
from handrail.protocol.settings import Settings


class ModelError(HandrailError):
    """A request failed for good: it cannot be retried, or the retries are used up."""


class ModelKeyError(ModelError, KeyRefusedError):
    """The request failed for its key."""


class UnavailableError(ModelError):
    """The fault is the provider's and not the request's, so another model may do."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(f"{cause} {advice}".rstrip())
        self.cause = cause


class OutageError(UnavailableError):
    """The provider is away, or waits for the user. The task pauses, and can be resumed."""


class ContextOverflowError(ModelError):
    """The conversation does not fit the model's window, which is `window` if the server said."""

    def __init__(self, message: str, window: int | None = None) -> None:
        super().__init__(message)
        self.window = window


class Caller(Struct, frozen=True):
    """On whose behalf a provider is reached. The engine's own environment never counts."""

    env: Mapping[str, str]
    settings: Settings
    stored_key: Callable[[str], str | None]  # by provider; may block, so call it in a thread
    cache_folder: str
    key: str | None = None  # given for one task; it goes before all others
    team: "Callable[[Caller], TeamModels] | None" = None  # set if there is a team server
    sources: "Mapping[str, Callable[[Caller], Source]]" = {}  # by provider


class Reply(Struct, frozen=True):
    message: AssistantMessage
    stop: Literal["end", "length", "refusal"]
    usage: Usage
    images: tuple[Image, ...] = ()  # that the model generated; never part of a message


class Listener(Protocol):
    def text(self, delta: str) -> None: ...

    def reasoning(self, delta: str) -> None: ...

    async def reserve(self, quote: Quote) -> Grant:
        """Called before each attempt. It raises if the attempt may not be made."""

    def spent(self, usage: Usage, cost_usd: float | None, is_estimate: bool = False) -> None:
        """Called once for each attempt that may have used tokens, also a failed or stopped one."""

    def retrying(self, notice: str) -> None:
        """What was streamed so far is void. `notice` says what is done differently now."""

    def waiting(self, notice: str) -> None:
        """The same, before a wait. Each `notice` replaces the one before."""

    def recovered(self, notice: str) -> None:
        """The waiting is over, and `notice` replaces the last one."""

    def notice(self, text: str) -> None:
        """Something the user should know, such as an effort level that had to be changed."""


class Conversation(Protocol):
    def add(self, message: Message) -> None:
        """Append a message. It is encoded once, however many requests carry it."""

    def restart(self, tools: Sequence[ToolSpec]) -> None:
        """Drop all messages. What has been learnt about the server is kept."""

    async def reply(
        self, listener: Listener, room: int | None = None, outlasts_outages: bool = True
    ) -> Reply:
        """Ask for the next message, with retries. The reply is not added. Cancel it to stop.

        `room` is the number of tokens that the window has left for it.
        """


class Model(Protocol):
    @property
    def info(self) -> ModelInfo: ...

    async def ready(self) -> None:
        """Returns once `info` has all that can be looked up."""

    def converse(
        self, system: str, tools: Sequence[ToolSpec], effort: Effort | None, cache_key: str
    ) -> Conversation: ...


class TeamModels(Protocol):
    async def listed(self) -> list[ModelInfo]:
        """None are if nobody is signed in."""

    async def open(self, model: str) -> Model: ...


class Source(Protocol):
    """Models that need no key, because another program has them."""

    async def listed(self) -> ModelListing:
        """Empty, and quick, if that program is not set up."""

    async def open(self, name: str) -> Model: ...
