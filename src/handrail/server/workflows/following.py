"""Follows a run from any server. Its rows are the truth, and the bus only says when to look."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import undefer

from handrail.server.access import Actor, still_current
from handrail.server.errors import Refusal
from handrail.server.services import Services
from handrail.server.shortcuts import AnyRow
from handrail.server.workflows import events
from handrail.server.workflows.events import LOOK, RESEND, Event, Said, news_of, orders_of
from handrail.server.workflows.tables import NodeRun, Run
from handrail.server.workflows.values import unpacked

_LOOK_SECONDS = 1
_DELETED = "The workflow was deleted while it ran. Choose another."
_NO_ACCESS = "Your session, key or membership has ended. Sign in again."
_RESTARTING = "The server is restarting. The run goes on: find it in the workflow's history."


async def node_runs(db: AsyncSession, run_id: str, after: int = 0) -> Sequence[AnyRow]:
    """Those written after a revision of the run. Each comes after the nodes that lead to it."""
    query = select(NodeRun.__table__).filter_by(run_id=run_id).where(NodeRun.revision > after)
    ordered = query.order_by(NodeRun.started_revision, NodeRun.started_at, NodeRun.node)
    return (await db.execute(ordered)).all()


async def result_of(services: Services, run_id: str) -> dict[str, Any]:
    """Waits for the data of the `result` event."""
    async with aclosing(follow(services, run_id)) as stream:
        async for event in stream:
            if event and event.name == "result":
                return event.data
            if event and event.name == "error":
                raise Refusal(404, event.data["message"])
    raise Refusal(503, _RESTARTING)


async def follow(
    services: Services, run_id: str, actor: Actor | None = None
) -> AsyncGenerator[Event | None, None]:
    """From the run's start, with None while it is quiet. It ends early if this server stops."""
    teller, revision, checked = _Teller(), -1, time.monotonic()
    with services.bus.subscribe(news_of(run_id)) as news:
        while not services.stopping.is_set():
            async with services.db.session() as db:
                run = await db.get(Run, run_id, options=[undefer(Run.output)])
                has_changed = run is not None and run.revision > revision
                nodes = await node_runs(db, run_id, revision) if has_changed else ()
                if actor and time.monotonic() - checked >= _LOOK_SECONDS:
                    checked = time.monotonic()
                    if not await still_current(db, {actor}):
                        run, teller.farewell = None, _NO_ACCESS
            if run is None:
                yield events.error(teller.farewell)
                return
            if revision < 0:
                yield events.execution_started(run)
            is_late = revision < 0 and bool(nodes)
            revision = run.revision
            for event in teller.of_rows(nodes):
                yield event
            if run.status != "running":
                yield events.result(run, list(teller.ended.values()))
                if run.error:
                    yield events.error(run.error)
                return
            if is_late or teller.lacks_text:
                teller.lacks_text = False
                await services.bus.publish(orders_of(run_id), RESEND)
            async for said in _until_a_change(news):
                for event in teller.of_text(said):
                    yield event
            yield None


async def _until_a_change(news: asyncio.Queue[str]) -> AsyncGenerator[Said, None]:
    until = asyncio.get_running_loop().time() + _LOOK_SECONDS
    message = None
    while message != LOOK:
        message = LOOK
        with suppress(TimeoutError):
            async with asyncio.timeout_at(until):
                message = await news.get()
        if message != LOOK:
            yield Said(*json.loads(message))


@dataclass
class _Attempt:
    started_revision: int
    characters: int = 0
    deltas: int = 0


class _Teller:
    """Knows what one follower has been told, so that it hears everything once and in order."""

    def __init__(self) -> None:
        self.ended: dict[str, dict[str, Any]] = {}
        self.lacks_text = False
        self.farewell = _DELETED
        self._attempts: dict[str, _Attempt] = {}

    def of_rows(self, nodes: Sequence[AnyRow]) -> Iterator[Event]:
        for node in nodes:
            if node.node in self.ended:
                continue
            known = self._attempts.get(node.node)
            if not known or known.started_revision != node.started_revision:
                self._attempts[node.node] = _Attempt(node.started_revision)
                if node.status != "skipped":
                    yield events.node_start(node)
            if node.status != "running":
                yield from self.of_text(
                    Said(node.node, node.started_revision, 0, unpacked(node.said) or "")
                )
                yield (event := events.node_complete(node))
                self.ended[node.node] = event.data

    def of_text(self, said: Said) -> Iterator[Event]:
        attempt = self._attempts.get(said.node)
        if said.node in self.ended:
            return
        if (
            attempt is None
            or attempt.started_revision != said.started_revision
            or attempt.characters < said.offset
        ):
            self.lacks_text = True
        elif new := said.text[attempt.characters - said.offset :]:
            yield Event("llm_delta", {"nodeId": said.node, "delta": new, "index": attempt.deltas})
            attempt.characters += len(new)
            attempt.deltas += 1
