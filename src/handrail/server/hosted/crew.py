"""The turns that this node is running, and what makes them stop."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from prometheus_client import Gauge
from sqlalchemy import select

from handrail.server.accounts.tables import Membership
from handrail.server.background import Tasks, nudged
from handrail.server.database import new_id
from handrail.server.durable import outside_workflow
from handrail.server.hosted import claiming
from handrail.server.hosted.batches import LOOK, RESEND
from handrail.server.hosted.run import Run
from handrail.server.hosted.tables import Chat
from handrail.server.services import Services

_LOOK_SECONDS = 1
_RETRY_SECONDS = 2
_LEAVING_SECONDS = 5
_RUNNING = Gauge("handrail_running_turns", "Replies of hosted agents that this node is running")
log = logging.getLogger(__name__)


class Crew:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._runs: dict[Run, str] = {}  # each with its chat
        self._carrying = Tasks()
        self._is_leaving = False
        _RUNNING.set_function(lambda: len(self._runs))

    @asynccontextmanager
    async def at_work(self) -> AsyncIterator[None]:
        watches = [asyncio.create_task(watch) for watch in (self._watch(), self._resend())]
        try:
            yield
        finally:
            self._is_leaving = True
            for run in self._runs:
                run.hand_over()
            for watch in watches:
                watch.cancel()
            await asyncio.wait([*watches, *self._carrying], timeout=_LEAVING_SECONDS)

    async def carry(self, turn_id: str) -> None:
        """Returns once the turn is over or another node's.

        It is cancelled if this node leaves, which keeps the turn's workflow pending.
        """
        await self._carrying.keep(outside_workflow(self._carry(turn_id)))

    async def _carry(self, turn_id: str) -> None:
        """After a fault, such as an outage of the database, it starts again from the rows."""
        holder, is_again = new_id(), False
        while not self._is_leaving:
            try:
                chat = await claiming.take(self._services, turn_id, holder, is_again)
                if chat is None:
                    return
                is_again = True
                if await self._finished(chat):
                    return
            except Exception:
                log.exception("Turn %s was interrupted, and is tried again", turn_id)
            await asyncio.sleep(0 if self._is_leaving else _RETRY_SECONDS)
        raise asyncio.CancelledError

    async def _finished(self, chat: Chat) -> bool:
        run = Run(self._services, await claiming.load(self._services, chat))
        if self._is_leaving:
            run.hand_over()
        self._runs[run] = chat.id
        try:
            await run.run()
        finally:
            del self._runs[run]
        return not run.scribe.is_lost

    async def _resend(self) -> None:
        with self._services.bus.subscribe(RESEND) as requests:
            while True:
                wanted = await requests.get()
                for run, chat in self._runs.items():
                    if chat == wanted:
                        run.scribe.resend()

    async def _watch(self) -> None:
        with self._services.bus.subscribe(LOOK) as nudges:
            while True:
                await nudged(nudges, _LOOK_SECONDS)
                try:
                    await self._look(dict(self._runs))
                except Exception as error:
                    log.warning("Could not look for turns to stop: %r", error)

    async def _look(self, runs: dict[Run, str]) -> None:
        if not runs:
            return
        member = select(Membership.id).filter_by(org_id=Chat.org_id, user_id=Chat.user_id).exists()
        query = select(Chat.id, Chat.epoch, Chat.stop_reason, member.label("is_member"))
        async with self._services.db.session() as db:
            found = await db.execute(query.where(Chat.id.in_(runs.values())))
        rows = {row.id: row for row in found}
        for run, chat in runs.items():
            if (row := rows.get(chat)) is None:
                run.stop("The chat was deleted.")
            elif row.epoch != run.epoch:
                run.hand_over()
            elif not row.is_member:
                run.stop("You were removed from the organization.")
            elif row.stop_reason:
                run.stop(row.stop_reason)
