"""Heartbeats, by which a live node finds the dead ones and takes their workflows over."""

import asyncio
import itertools
import logging
from datetime import timedelta

from dbos import DBOS
from sqlalchemy import delete, select

from handrail.server.database import Database, new_id, now, upsert
from handrail.server.hosted.control import launch
from handrail.server.hosted.tables import Chat, Heartbeat, TurnRecord
from handrail.server.services import Services

_BEAT_SECONDS = 1
_MOST_MISSED = 10
_LEFT = -1
_ROUNDS_BETWEEN_SWEEPS = 5
_ROUNDS_BETWEEN_PRUNINGS = 600
log = logging.getLogger(__name__)


class Pulse:
    """It counts its own beats, not seconds: neither clocks nor a database outage can mislead it.

    A node that is wrongly thought dead loses its turns and nothing else.
    """

    def __init__(self, services: Services) -> None:
        self.node = new_id()
        self._db = Database(services.options)  # its own, so that a busy node is not thought dead
        self._count = 0
        self._seen: dict[str, tuple[int, int]] = {}  # by node: its count, and ours when it was new

    async def beat(self) -> None:
        await self._put(self._count + 1)
        self._count += 1

    async def leave(self) -> None:
        try:
            await self._put(_LEFT)
        finally:
            await self._db.engine.dispose()

    async def keep_beating(self) -> None:
        while True:
            try:
                await self.beat()
            except Exception as error:
                log.warning("This node missed a heartbeat: %r", error)
            await asyncio.sleep(_BEAT_SECONDS)

    async def keep_recovering(self) -> None:
        """Apart from the beats, which must not wait for it."""
        for round in itertools.count(1):
            try:
                await self._recover()
                if round % _ROUNDS_BETWEEN_SWEEPS == 0:
                    await self._launch_the_forgotten()
                if round % _ROUNDS_BETWEEN_PRUNINGS == 0:
                    await _prune()
            except Exception as error:
                log.warning("Could not look for work that was left behind: %r", error)
            await asyncio.sleep(_BEAT_SECONDS)

    async def _put(self, count: int) -> None:
        async with self._db.transaction() as db:
            row = upsert(db, Heartbeat).values(node=self.node, count=count)
            await db.execute(
                row.on_conflict_do_update(index_elements=["node"], set_={"count": count})
            )

    async def _recover(self) -> None:
        count = self._count  # from before the read, which may be slow
        async with self._db.session() as db:
            others = (await db.scalars(select(Heartbeat).where(Heartbeat.node != self.node))).all()
        for other in others:
            if self._seen.get(other.node, (None,))[0] != other.count:
                self._seen[other.node] = (other.count, self._count)
            is_silent = count - self._seen[other.node][1] >= _MOST_MISSED
            # SQLite serves one node, so any other is this one's former life.
            if is_silent or other.count == _LEFT or not self._db.is_postgres:
                await DBOS.recover_workflows_async([other.node])
                async with self._db.transaction() as db:
                    await db.execute(delete(Heartbeat).filter_by(node=other.node))
                del self._seen[other.node]

    async def _launch_the_forgotten(self) -> None:
        """A node can die after it has stored a message and before it has begun the workflow."""
        waiting = select(TurnRecord.id).join(Chat, Chat.running_turn == TurnRecord.id)
        waiting = waiting.where(
            TurnRecord.attempts == 0, TurnRecord.created_at < now() - timedelta(seconds=10)
        )
        async with self._db.session() as db:
            turns = (await db.scalars(waiting.limit(20))).all()
        for turn in turns:
            await launch(turn)


async def _prune() -> None:
    old = await DBOS.list_workflows_async(
        status="SUCCESS",
        end_time=(now() - timedelta(days=1)).isoformat(),
        limit=5000,
        load_input=False,
        load_output=False,
    )
    if old:
        await DBOS.delete_workflows_async([workflow.workflow_id for workflow in old])
