"""A member's chats. Nobody else can see them, not even an owner."""

from datetime import datetime
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Query
from pydantic import AfterValidator, Field
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.access import Actor, Member
from handrail.server.hosted.batches import LOOK
from handrail.server.hosted.control import new_chat, start_turn, stop_turn
from handrail.server.hosted.finding import agent_of, chat_of
from handrail.server.hosted.following import SNAPSHOT_ITEMS, read_page
from handrail.server.hosted.tables import Chat, ChatStatus, TurnRecord
from handrail.server.hosted.turn import Order, Origin
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Body, Id, Name, Page, Paging, Text, View

router = APIRouter(prefix="/api/orgs/{org}/chats", tags=["chats"])


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("write a message")
    return text


class NewChat(Body):
    agent: Id
    title: Name | None = None  # by default, the beginning of the first message


class ChatChange(Body):
    title: Name


class NewMessage(Body):
    command_id: Id
    text: Annotated[Text, Field(min_length=1, max_length=100_000), AfterValidator(_not_blank)]
    read_only: bool = False


class ChatView(View):
    id: str
    agent: str
    title: str
    status: ChatStatus
    updated: datetime
    origin: Origin = "portal"  # of its first message


class ChatItems(View):
    """A `Snapshot` of the engine's protocol, with the stored items only."""

    seq: int
    items: list[dict[str, Any]]
    more: bool
    running: bool
    state: dict[str, Any]


class TurnReceipt(View):
    chat: str
    turn: str


def _view(chat: Chat) -> ChatView:
    return ChatView(
        id=chat.id, agent=chat.agent_id, title=chat.title, status=chat.status, updated=chat.updated
    )


async def _note_origins(db: AsyncSession, *views: ChatView) -> None:
    turns = select(TurnRecord.chat_id, TurnRecord.origin).order_by(TurnRecord.created_at.desc())
    found = await db.execute(turns.where(TurnRecord.chat_id.in_([view.id for view in views])))
    origins: dict[str, Any] = dict(found.all())  # of each chat's turns, the first is read last
    for view in views:
        view.origin = origins.get(view.id, view.origin)


@router.get("")
async def list_chats(
    actor: Member, db: Db, paging: Paging, agent: Id | None = None
) -> Page[ChatView]:
    query = select(Chat).filter_by(org_id=actor.org_id, user_id=actor.user_id)
    if agent:
        query = query.filter_by(agent_id=agent)
    page = await paging.of(db, query.order_by(Chat.updated.desc(), Chat.id), _view)
    await _note_origins(db, *page.items)
    return page


@router.post("", status_code=201)
async def create_chat(actor: Member, body: NewChat, services: Shared) -> ChatView:
    async with services.db.session() as db:
        agent = await agent_of(db, actor.org_id, body.agent)
    return _view(await new_chat(services, agent, actor.user_id, body.title or ""))


@router.get("/{chat}")
async def read_chat(actor: Member, chat: Id, db: Db) -> ChatView:
    view = _view(await chat_of(db, actor.org_id, actor.user_id, chat))
    await _note_origins(db, view)
    return view


@router.patch("/{chat}")
async def rename_chat(actor: Member, chat: Id, body: ChatChange, db: Db) -> ChatView:
    row = await chat_of(db, actor.org_id, actor.user_id, chat)
    row.title = body.title
    return await read_chat(actor, chat, db)


@router.delete("/{chat}", status_code=204)
async def delete_chat(actor: Member, chat: Id, db: Db, services: Shared) -> None:
    await db.delete(await chat_of(db, actor.org_id, actor.user_id, chat))
    await db.commit()
    await services.bus.publish(LOOK)


@router.get("/{chat}/items")
async def read_chat_items(
    actor: Member,
    chat: Id,
    db: Db,
    before: Annotated[int | None, Query(ge=0, lt=2**31)] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = SNAPSHOT_ITEMS,
) -> ChatItems:
    """The newest items, oldest first. For older ones, give the first one's id as `before`."""
    row = await chat_of(db, actor.org_id, actor.user_id, chat)
    return ChatItems(**msgspec.to_builtins(await read_page(db, row, before, limit)))


@router.post("/{chat}/messages", status_code=202)
async def send_message(actor: Member, chat: Id, body: NewMessage, services: Shared) -> TurnReceipt:
    """It is safe to repeat: the same `command_id` gives the same turn."""
    await _require_chat(services, actor, chat)
    order = Order(body.text, read_only=body.read_only)
    return TurnReceipt(chat=chat, turn=await start_turn(services, chat, body.command_id, order))


@router.post("/{chat}/stop", status_code=204)
async def stop_chat(actor: Member, chat: Id, services: Shared) -> None:
    await _require_chat(services, actor, chat)
    await stop_turn(services, chat, "You stopped this reply.")


async def _require_chat(services: Services, actor: Actor, chat: str) -> None:
    """Requests that each held a connection while they waited for another would drain the pool."""
    async with services.db.session() as db:
        await chat_of(db, actor.org_id, actor.user_id, chat)
