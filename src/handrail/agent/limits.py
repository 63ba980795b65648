"""Reasons for a task to pause."""

import asyncio
from collections.abc import Callable

from msgspec import Struct

from handrail import installation
from handrail.models.charges import Grant, Quote, Shortfall
from handrail.protocol.errors import STEP_LIMIT, HandrailError

_POLL_SECONDS = 0.02  # the reservations in the way may be another engine's, which sends no word
_POLLS_BEFORE_A_NOTICE = 250


class Paused(Exception):
    def __init__(self, reason: str, code: int | None = None) -> None:
        """The reason is for the user, and the code for programs."""
        super().__init__(reason)
        self.code = code


def code_of(work: asyncio.Task[None]) -> int | None:
    """Of the error or the pause that ended it."""
    error = work.exception() if work.done() and not work.cancelled() else None
    return error.code if isinstance(error, HandrailError | Paused) else None


class Limits(Struct):
    """One for a task and all its subagents."""

    max_steps: int | None
    try_reserve: Callable[[Quote], Grant | Shortfall | None]
    pause_reason: str | None = None  # set from outside while an effect runs to its end
    shortfall: Shortfall | None = None
    steps: int = 0
    subagents: int = 0

    def check(self) -> None:
        if installation.is_replaced():
            self.pause_reason = installation.REPLACED
        if self.pause_reason:
            raise Paused(self.pause_reason)

    def check_before_request(self) -> None:
        self.check()
        if self.max_steps and self.steps >= self.max_steps:
            raise Paused(f"Reached the limit of {self.max_steps} steps.", STEP_LIMIT)
        self.steps += 1

    async def reserve(self, quote: Quote, tell: Callable[[str], None]) -> Grant:
        polls = 0
        while True:
            self.check()
            match self.try_reserve(quote):
                case Grant() as grant:
                    return grant
                case Shortfall() as shortfall:
                    self.shortfall, self.pause_reason = shortfall, shortfall.reason
                    raise Paused(shortfall.reason)
            polls += 1
            if polls == _POLLS_BEFORE_A_NOTICE:
                tell("Waiting for other requests, which have reserved what is left under a cap.")
            await asyncio.sleep(_POLL_SECONDS)
