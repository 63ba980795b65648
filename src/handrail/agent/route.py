"""Where a task's requests go."""

from msgspec import Struct

from handrail.agent.journal import Journal
from handrail.models.allowance import UNKNOWN_WINDOW
from handrail.models.port import Model, UnavailableError

_FULL = 0.85  # the rest allows for errors of the estimate
_USUAL_OUTPUT = 4000
_MOST_OUTPUT = 32_000


class Measure(Struct):
    """What replies and errors have shown about a model."""

    window: int | None = None
    scale: float = 1.0  # its tokens for each estimated one


class Seat(Struct, frozen=True):
    name: str  # PROVIDER:NAME, or the profile that stands for it
    model: Model
    measure: Measure

    @property
    def knows_window(self) -> bool:
        return bool(self.measure.window or self.model.info.context_window)

    @property
    def window(self) -> int:
        known = [size for size in (self.measure.window, self.model.info.context_window) if size]
        return min(known, default=UNKNOWN_WINDOW)

    @property
    def limit(self) -> int:
        """Of a request, in estimated tokens."""
        window, most_output = self.window, self.model.info.max_output_tokens
        output = min(most_output or _USUAL_OUTPUT, window // 2, _MOST_OUTPUT)
        if not most_output:
            output = min(output, window // 4)
        return int((window - output) * _FULL / self.measure.scale)

    def room_after(self, size: int) -> int | None:
        """The tokens left for the reply to a request of this size, if the window is known."""
        return self.window - int(size * self.measure.scale / _FULL) if self.knows_window else None


class Route:
    """With no routing rules, one model does everything."""

    def __init__(self, seat: Seat) -> None:
        self.seat = seat

    @property
    def first_choice(self) -> str:
        return self.seat.model.info.id

    @property
    def address(self) -> str | None:
        """Of the first choice, where the request left it open and a later one must repeat it."""
        return None

    @property
    def window(self) -> int:
        return self.seat.window

    @property
    def has_fallback(self) -> bool:
        return False

    async def enter(self, journal: Journal) -> Seat:
        """Before each request."""
        return self.seat

    def fall_back(self, error: UnavailableError) -> None:
        raise error

    def for_subagent(self) -> "Route":
        return self

    def for_notes(self) -> "Route":
        return self
