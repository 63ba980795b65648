"""A member's notes are theirs alone: no role sees them."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter
from pydantic import StringConstraints
from sqlalchemy import Select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.abilities.lookups import OF_AN_AGENT, membership_of
from handrail.server.abilities.memory import notes
from handrail.server.abilities.tables import Memory
from handrail.server.access import Actor, Member
from handrail.server.audit import audit
from handrail.server.errors import not_found
from handrail.server.hosted.finding import agent_of
from handrail.server.services import Db
from handrail.server.shapes import Body, Id, Page, Paging, Text, View

router = APIRouter(prefix=f"{OF_AN_AGENT}/memories", tags=["memory"])


class MemoryText(Body):
    text: Annotated[
        Text,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=notes.MAX_CHARACTERS),
    ]


class MemoryRequest(MemoryText):
    shared: bool = False  # with all members; only an admin may


class MemoryView(View):
    id: str
    text: str
    shared: bool
    updated: datetime


@router.get("")
async def list_memories(actor: Member, agent: Id, db: Db, paging: Paging) -> Page[MemoryView]:
    await agent_of(db, actor.org_id, agent)
    return await paging.of(db, await _visible(db, actor, agent), MemoryView.model_validate)


@router.post("", status_code=201)
async def add_memory(actor: Member, agent: Id, body: MemoryRequest, db: Db) -> MemoryView:
    found = await agent_of(db, actor.org_id, agent)
    if body.shared:
        actor.require("admin")
        audit(db, actor, "memory.shared", found.name)
    membership = None if body.shared else await membership_of(db, actor.org_id, actor.user_id)
    return MemoryView.model_validate(await notes.add(db, agent, membership, body.text))


@router.put("/{memory}")
async def edit_memory(actor: Member, agent: Id, memory: Id, body: MemoryText, db: Db) -> MemoryView:
    note = await _to_change(db, actor, agent, memory, "memory.changed")
    note.text = body.text
    await db.flush()
    return MemoryView.model_validate(note)


@router.delete("/{memory}", status_code=204)
async def delete_memory(actor: Member, agent: Id, memory: Id, db: Db) -> None:
    await db.delete(await _to_change(db, actor, agent, memory, "memory.deleted"))


async def _visible(db: AsyncSession, actor: Actor, agent_id: str) -> Select[Memory]:
    return notes.visible(agent_id, await membership_of(db, actor.org_id, actor.user_id))


async def _to_change(db: AsyncSession, actor: Actor, agent_id: str, id: str, action: str) -> Memory:
    agent = await agent_of(db, actor.org_id, agent_id)
    if (note := await db.scalar((await _visible(db, actor, agent_id)).filter_by(id=id))) is None:
        raise not_found("note")
    if note.shared:
        actor.require("admin")
        audit(db, actor, action, agent.name)
    return note
