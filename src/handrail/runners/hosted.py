"""Drives a task with a hosted agent, whose loop runs on the team server."""

import asyncio
import secrets
from collections.abc import Callable

from handrail.agent.limits import Paused
from handrail.protocol import link
from handrail.protocol.errors import HandrailError, error_for
from handrail.protocol.items import TaskStatus
from handrail.protocol.log import Linked, Relayed, Spent
from handrail.runners.link.exchange import Exchange
from handrail.runners.link.line import Line
from handrail.runners.link.parts import Parts
from handrail.runners.link.record import Record
from handrail.runners.runner import Runner, Work
from handrail.team.client import TeamClient

_STOP_SECONDS = 5.0
_NOT_TOLD = (
    "The team server has not confirmed the stop, so the agent may work on there for a few "
    "minutes. It can do nothing more here."
)


class HostedRunner(Runner):
    """A pause leaves the reply waiting on the server, and a resume takes it up again."""

    def __init__(self, parts: Parts, around: Callable[[Work], Work]) -> None:
        work = around(self._converse)
        super().__init__(work, parts.limits, parts.bench, parts.journal, parts.checkpoints)
        self._parts, self._record = parts, Record(parts.journal)
        self._client = TeamClient(parts.agent.endpoint)

    async def _converse(self) -> None:
        while True:
            exchange = Exchange(self._parts, self._record, self._client, await self._message())
            finished = await exchange.run()
            if exchange.was_spent:
                continue
            self._end_as(finished)
            if not await self._parts.steer(self._journal):
                return

    async def _message(self) -> Linked:
        """The one whose reply is unfinished, unless the user has since written another."""
        record, journal, agent = self._record, self._journal, self._parts.agent
        if (linked := record.linked) and not record.is_over:
            is_resumed = journal.origin == linked.origin and journal.hidden == linked.hidden
            if is_resumed and linked.is_read_only == self._parts.is_read_only:
                return linked
            await self._stop(linked)
        linked = Linked(
            agent.endpoint.url,
            agent.organization,
            agent.id,
            agent.name,
            record.chat,
            secrets.token_urlsafe(32),
            journal.origin,
            record.sent,
            journal.transcript.end,
            journal.hidden,
            self._parts.is_read_only,
        )
        record.write(linked)
        return linked

    def _end_as(self, finished: link.Finished) -> None:
        reason = f"On the server: {finished.reason or finished.status}"
        if finished.status == "failed":
            raise error_for(finished.code, reason)
        if finished.status == "paused":
            raise Paused(reason, finished.code)
        if finished.status == "cancelled":
            self._interruption = ("cancelled", reason)
            raise asyncio.CancelledError

    async def _take_leave(self, status: TaskStatus) -> None:
        if status != "paused" and (linked := self._record.linked) and not self._record.is_over:
            try:
                async with asyncio.timeout(_STOP_SECONDS):
                    await self._stop(linked)
            except (HandrailError, Paused, TimeoutError):
                if self._record.sent >= linked.end:
                    self._journal.notice(_NOT_TOLD, "warning")

    async def _stop(self, linked: Linked) -> None:
        if stopped := await Line(self._client, linked, self._journal, self._limits).stop():
            relayed = Relayed(stopped.chat, linked.end, linked.hidden, is_over=True)
            self._record.write(Spent(stopped.bill.usage, stopped.bill.cost_usd), relayed)
