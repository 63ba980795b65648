"""Launches runs that a crash left unlaunched, and forgets old ones."""

import asyncio
import itertools
import logging
from datetime import timedelta

from sqlalchemy import delete, select

from handrail.server.database import now
from handrail.server.services import Services
from handrail.server.workflows.control import launch
from handrail.server.workflows.tables import Run

_KEPT = timedelta(days=30)
_ROUND_SECONDS = 5
_ROUNDS_BETWEEN_PRUNINGS = 120
log = logging.getLogger(__name__)


async def keep_up(services: Services) -> None:
    for round in itertools.count():
        try:
            await _launch_the_forgotten(services)
            if round % _ROUNDS_BETWEEN_PRUNINGS == 0:
                async with services.db.engine.begin() as db:
                    await db.execute(delete(Run).where(Run.ended_at < now() - _KEPT))
        except Exception as error:
            log.warning("Could not look after the runs of workflows: %r", error)
        await asyncio.sleep(_ROUND_SECONDS)


async def _launch_the_forgotten(services: Services) -> None:
    """A server can die after it has stored a run and before DBOS has."""
    waiting = select(Run.id).filter_by(status="running", epoch=0)
    waiting = waiting.where(Run.created_at < now() - timedelta(seconds=_ROUND_SECONDS))
    async with services.db.session() as db:
        runs = (await db.scalars(waiting.limit(20))).all()
    for run in runs:
        await launch(run)
