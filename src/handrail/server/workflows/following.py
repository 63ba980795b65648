"""Follows a run from any server. Its rows are the truth, and the bus only says when to look."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from functools import partial
from typing import Any

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import undefer

from handrail.server.access import NO_ACCESS, Actor, still_current
from handrail.server.errors import Refusal
from handrail.server.services import Services
from handrail.server.shortcuts import AnyRow
from handrail.server.workflows import events
from handrail.server.workflows.events import RESEND, Event, Said, news_of, orders_of
from handrail.server.workflows.patience import patiently
from handrail.server.workflows.tables import NodeRun, Run
from handrail.server.workflows.teller import Teller

_LOOK_SECONDS = 1
_DELETED = "The workflow was deleted while it ran. Choose another."
RESTARTING = "The server is restarting. The run goes on: find it in the workflow's history."


async def node_runs(db: AsyncSession, run_id: str, after: int = 0) -> Sequence[AnyRow]:
    """Those written after a revision of the run. Each comes after the nodes that lead to it."""
    query = select(NodeRun.__table__).filter_by(run_id=run_id).where(NodeRun.revision > after)
    ordered = query.order_by(NodeRun.started_revision, NodeRun.started_at, NodeRun.node)
    return (await db.execute(ordered)).all()


async def result_of(services: Services, run_id: str, actor: Actor) -> dict[str, Any]:
    """Waits for the data of the `result` event."""
    async with aclosing(follow(services, run_id, actor)) as stream:
        async for event in stream:
            if event and event.name == "result":
                return event.data
            if event and event.name == "error":
                message = event.data["message"]
                raise Refusal(401 if message == NO_ACCESS else 404, message)
    raise Refusal(503, RESTARTING)


async def follow(
    services: Services, run_id: str, actor: Actor
) -> AsyncGenerator[Event | None, None]:
    """From the run's start, with None while it is quiet. It ends early if this server stops."""
    teller, revision, checked = Teller(), -1, time.monotonic()
    with services.bus.subscribe(news_of(run_id)) as news:
        while not services.stopping.is_set():
            if time.monotonic() - checked >= _LOOK_SECONDS:
                checked = time.monotonic()
                if not await patiently(partial(_has_access, services, actor)):
                    yield events.error(NO_ACCESS)
                    return
            run, nodes = await patiently(partial(_read, services, run_id, revision))
            if run is None:
                yield events.error(_DELETED)
                return
            if revision < 0:
                yield events.execution_started(run)
                teller.lacks_text = bool(nodes)
            revision = run.revision
            for event in teller.of_rows(nodes):
                yield event
            if run.status != "running":
                yield events.result(run, list(teller.ended.values()))
                if run.error:
                    yield events.error(run.error)
                return
            if teller.lacks_text:
                teller.lacks_text = False
                await services.bus.publish(orders_of(run_id), RESEND)
            look_at = asyncio.get_running_loop().time() + _LOOK_SECONDS
            while said := await _next_text(news, revision, look_at):
                for event in teller.of_text(said):
                    yield event
            yield None


async def _read(services: Services, run_id: str, after: int) -> tuple[Run | None, Sequence[AnyRow]]:
    async with services.db.session() as db:
        run = await db.get(Run, run_id, options=[undefer(Run.output)])
        return run, await node_runs(db, run_id, after) if run and run.revision > after else ()


async def _has_access(services: Services, actor: Actor) -> bool:
    async with services.db.session() as db:
        return bool(await still_current(db, {actor}))


async def _next_text(news: asyncio.Queue[str], revision: int, look_at: float) -> Said | None:
    """None once it is time to read the rows."""
    with suppress(TimeoutError):
        async with asyncio.timeout_at(look_at):
            while isinstance(message := json.loads(await news.get()), int):
                if message > revision:
                    return None
            return Said(*message)
    return None
