"""Drives a turn on this node with the agent's loop, and ends it properly whatever happens."""

import asyncio
from contextlib import closing, suppress

import msgspec

from handrail.agent.feed import Feeds
from handrail.agent.journal import Journal
from handrail.agent.limits import Limits, Paused, code_of
from handrail.agent.loop import Loop
from handrail.agent.route import Measure, Route, Seat
from handrail.agent.window import Window
from handrail.policy.faults import log_fault
from handrail.protocol.errors import HandrailError
from handrail.protocol.items import TaskStatus
from handrail.protocol.settings import CompactionSettings
from handrail.server.errors import SERVER_FAILED
from handrail.server.gateway.hosted import no_cap, open_model
from handrail.server.hosted import bounds
from handrail.server.hosted.claiming import Claim
from handrail.server.hosted.dispatch import Dispatch
from handrail.server.hosted.outfit import hands_of, system_prompt
from handrail.server.hosted.scribe import Scribe
from handrail.server.hosted.turn import Order, Turn
from handrail.server.services import Services

_MOST_ATTEMPTS = 8  # or a turn that brings its node down would bring down each in turn


class Run:
    def __init__(self, services: Services, claim: Claim) -> None:
        chat, order = claim.chat, msgspec.msgpack.decode(claim.record.order, type=Order)
        journal = Journal(Feeds(claim.copy), chat.id, "")
        self.epoch, self._claim = chat.epoch, claim
        self.scribe = Scribe(services, chat, claim.copy, journal.feed, self.stop, self.hand_over)
        self._turn = Turn(
            claim.record.id,
            services,
            claim.agent,
            chat,
            order,
            journal,
            claim.redactor,
            self.scribe.flush,
        )
        self._work: asyncio.Task[None] | None = None
        self._stop_reason = chat.stop_reason

    async def run(self) -> None:
        """Unless the scribe is lost, the turn is over afterwards."""
        turn = self._turn
        with closing(self._claim.copy):
            bounds.begin(turn, self._claim.record.held_a_secret)
            self._work = asyncio.create_task(self._converse())
            if self._stop_reason:
                self._work.cancel()
            await asyncio.wait([self._work])
            try:
                await turn.closing.aclose()
            except Exception:
                log_fault(turn.redactor)
            bounds.end(turn, *self._ending(self._work), code_of(self._work))
            with suppress(Paused):
                await turn.flush()

    def stop(self, reason: str) -> None:
        if not self._stop_reason:
            self._stop_reason = reason
            if self._work:
                self._work.cancel()

    def hand_over(self) -> None:
        """Nothing more is written, so whoever takes the turn next finds it as after a crash."""
        self._turn.is_handed_over = not self._stop_reason
        self.scribe.is_lost = True
        self.stop("The turn goes on elsewhere.")

    async def _converse(self) -> None:
        turn, journal, services = self._turn, self._turn.journal, self._turn.services
        if bounds.is_answered(journal):
            return
        if self._claim.record.attempts > _MOST_ATTEMPTS:
            raise HandrailError(
                f"The server was interrupted {_MOST_ATTEMPTS} times during this reply. "
                "Send a message to go on."
            )
        model = await open_model(services, turn.chat.org_id, turn.user_id, turn.agent.model)
        outfit = await hands_of(turn)
        dispatch = Dispatch(turn, outfit)
        limits = Limits(services.options.turn_steps, no_cap, steps=journal.tally.steps)
        window = Window(
            Route(Seat(turn.agent.model, model, Measure())),
            None,
            journal,
            limits,
            CompactionSettings(),
            dispatch.specs,
            on_compaction=turn.compacted,
            system=system_prompt(turn, outfit),
        )
        await Loop(window, dispatch, journal, limits, self._before_request).run()

    async def _before_request(self, journal: Journal) -> bool:
        if not bounds.is_answered(journal):  # the final answer is stored with the end
            await self._turn.flush()
        return False

    def _ending(self, work: asyncio.Task[None]) -> tuple[TaskStatus, str | None]:
        try:
            work.result()
        except asyncio.CancelledError:
            return "cancelled", self._stop_reason
        except Paused as pause:
            return "paused", str(pause)
        except HandrailError as error:
            return "failed", str(error)
        except Exception:
            log_fault(self._turn.redactor)
            return "failed", SERVER_FAILED
        return "done", None
