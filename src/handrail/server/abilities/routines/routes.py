"""A routine runs as its owner, so only they can change it. Admins can see and delete it."""

import asyncio
from datetime import datetime, timedelta
from typing import Annotated

from fastapi import APIRouter
from pydantic import AfterValidator, StringConstraints
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.abilities.lookups import OF_AN_AGENT, check_room, membership_of, part_of
from handrail.server.abilities.routines import runs, timing
from handrail.server.abilities.routines.schedules import match_routines
from handrail.server.abilities.tables import Routine
from handrail.server.access import Actor, Member
from handrail.server.audit import audit
from handrail.server.database import now
from handrail.server.errors import Refusal, not_found
from handrail.server.hosted.finding import agent_of
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Body, Id, Name, Page, Paging, Text, View

MAX_ROUTINES = 20  # of one member, for one agent
router = APIRouter(prefix=f"{OF_AN_AGENT}/routines", tags=["routines"])


class RoutineRequest(Body):
    name: Name
    prompt: Annotated[
        Text, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)
    ]
    cron: Annotated[Name, AfterValidator(lambda text: " ".join(text.split()))]
    time_zone: Name
    read_only: bool = False
    enabled: bool = True


class RoutineView(View):
    id: str
    name: str
    prompt: str  # empty for all but the owner, like any other message
    cron: str
    time_zone: str
    read_only: bool
    enabled: bool
    owner: str
    is_own: bool
    next_run: datetime | None
    last_run: datetime | None
    last_chat: str | None
    problem: str  # why the latest run did not start


class RoutineRun(View):
    chat: str


@router.get("")
async def list_routines(actor: Member, agent: Id, db: Db, paging: Paging) -> Page[RoutineView]:
    await agent_of(db, actor.org_id, agent)
    query = select(Routine).filter_by(agent_id=agent).order_by(Routine.created_at, Routine.id)
    if not actor.is_at_least("admin"):
        query = query.filter_by(user_id=actor.user_id)
    return await paging.of(db, query, lambda row: _view(row, actor))


@router.post("", status_code=201)
async def add_routine(
    actor: Member, agent: Id, body: RoutineRequest, db: Db, services: Shared
) -> RoutineView:
    found = await agent_of(db, actor.org_id, agent)
    await _check(body, services)
    membership = await membership_of(db, actor.org_id, actor.user_id)
    await check_room(db, agent, Routine, MAX_ROUTINES, membership_id=membership)
    owner = {"org_id": actor.org_id, "user_id": actor.user_id, "membership_id": membership}
    db.add(row := Routine(agent_id=agent, **owner, **body.model_dump()))
    audit(db, actor, "routine.added", f"{found.name}: {body.name}")
    await _commit(db, services, row)
    return _view(row, actor)


@router.put("/{routine}")
async def edit_routine(
    actor: Member, agent: Id, routine: Id, body: RoutineRequest, db: Db, services: Shared
) -> RoutineView:
    row = await _own(db, actor, agent, routine)
    await _check(body, services)
    for name, value in body:
        setattr(row, name, value)
    await _commit(db, services, row)
    return _view(row, actor)


@router.delete("/{routine}", status_code=204)
async def delete_routine(actor: Member, agent: Id, routine: Id, db: Db, services: Shared) -> None:
    await db.delete(row := await _visible(db, actor, agent, routine))
    audit(db, actor, "routine.deleted", row.name)
    await _commit(db, services, row)


@router.post("/{routine}/run", status_code=201)
async def run_routine(
    actor: Member, agent: Id, routine: Id, db: Db, services: Shared
) -> RoutineRun:
    row = await _own(db, actor, agent, routine)
    await db.commit()  # gives the connection back
    return RoutineRun(chat=await runs.run_now(services, row.id))


async def _visible(db: AsyncSession, actor: Actor, agent_id: str, id: str) -> Routine:
    row = await part_of(db, await agent_of(db, actor.org_id, agent_id), Routine, id, "routine")
    if row.user_id != actor.user_id and not actor.is_at_least("admin"):
        raise not_found("routine")
    return row


async def _own(db: AsyncSession, actor: Actor, agent_id: str, id: str) -> Routine:
    row = await _visible(db, actor, agent_id, id)
    if row.user_id != actor.user_id:
        raise Refusal(403, "Only its owner can change or run a routine. You can delete it.")
    return row


async def _check(body: RoutineRequest, services: Services) -> None:
    least = timedelta(seconds=services.options.routine_seconds)
    await asyncio.to_thread(timing.check, body.cron, body.time_zone, least)


async def _commit(db: AsyncSession, services: Services, row: Routine) -> None:
    await db.commit()
    await match_routines(services.db, row.id)


def _view(row: Routine, actor: Actor) -> RoutineView:
    is_own = row.user_id == actor.user_id
    return RoutineView(
        id=row.id,
        name=row.name,
        prompt=row.prompt * is_own,
        cron=row.cron,
        time_zone=row.time_zone,
        read_only=row.read_only,
        enabled=row.enabled,
        owner=row.user_id,
        is_own=is_own,
        next_run=timing.next_run(row.cron, row.time_zone, now()) if row.enabled else None,
        last_run=row.last_run,
        last_chat=row.last_chat if is_own else None,
        problem=row.problem,
    )
