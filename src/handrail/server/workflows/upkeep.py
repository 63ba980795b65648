"""Sees to runs that no server has and to agents that no run has, and forgets old ones."""

import asyncio
import itertools
import logging
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select

from handrail.server.database import now
from handrail.server.hosted.tables import Chat, TurnRecord
from handrail.server.services import Services
from handrail.server.workflows.carrier import Carrier
from handrail.server.workflows.control import launch
from handrail.server.workflows.nodes.hosted_agent import chat_of_node, stop_agents
from handrail.server.workflows.tables import NodeRun, Run

_KEPT = timedelta(days=30)
_OVERDUE = timedelta(minutes=1)
_ROUND_SECONDS = 5
_ROUNDS_BETWEEN_PRUNINGS = 120
log = logging.getLogger(__name__)


async def keep_up(services: Services) -> None:
    for round in itertools.count():
        try:
            await _stop_the_orphans(services)
            await _launch_the_forgotten(services)
            await _end_the_overdue(services)
            if round % _ROUNDS_BETWEEN_PRUNINGS == 0:
                await _forget_the_old(services)
        except Exception as error:
            log.warning("Could not look after the runs of workflows: %r", error)
        await asyncio.sleep(_ROUND_SECONDS)


async def _stop_the_orphans(services: Services) -> None:
    """A workflow can be deleted while the server that has its run is dead."""
    at_work = select(Chat.id).join(TurnRecord, Chat.running_turn == TurnRecord.id)
    awaited = select(NodeRun.run_id, NodeRun.node).join(Run).where(Run.status == "running")
    async with services.db.session() as db:
        # In this order, since a node is recorded before its agent begins.
        chats = set(await db.scalars(at_work.where(TurnRecord.origin == "workflow")))
        if chats:
            nodes = await db.execute(awaited.where(NodeRun.status == "running"))
            chats -= {chat_of_node(run, node) for run, node in nodes}
    if chats:
        await stop_agents(services, chats)


async def _forget_the_old(services: Services) -> None:
    """An agent's chat holds the run's input too. It stays if its member has written in it."""
    turns = select(TurnRecord.id).where(TurnRecord.chat_id == Chat.id)
    is_a_nodes = turns.where(TurnRecord.origin == "workflow").exists()
    is_continued = turns.where(TurnRecord.origin != "workflow").exists()
    oldest = now() - _KEPT
    async with services.db.engine.begin() as db:
        await db.execute(delete(Run).where(Run.ended_at < oldest))
        await db.execute(delete(Chat).where(Chat.updated < oldest, is_a_nodes, ~is_continued))


async def _launch_the_forgotten(services: Services) -> None:
    """A server can die after it has stored a run and before DBOS has."""
    is_old = Run.created_at < now() - timedelta(seconds=_ROUND_SECONDS)
    for run in await _running(services, is_old & (Run.epoch == 0)):
        await launch(run)


async def _end_the_overdue(services: Services) -> None:
    """DBOS can lose a run, as when a backup is restored. It would count as under way for ever."""
    for run in await _running(services, Run.deadline < now() - _OVERDUE):
        await services.the(Carrier).carry(run)


async def _running(services: Services, condition: ColumnElement[bool]) -> Sequence[str]:
    query = select(Run.id).filter_by(status="running").where(condition).limit(20)
    async with services.db.session() as db:
        return (await db.scalars(query)).all()
