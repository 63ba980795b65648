"""Begins and stops turns, from any node."""

import hashlib

import msgspec
from dbos import DBOS
from msgspec.structs import replace
from sqlalchemy import ColumnElement, func, select, update

from handrail.policy.redaction import Redactor
from handrail.server import durable
from handrail.server.database import new_id, now
from handrail.server.errors import Refusal, not_found
from handrail.server.hosted.batches import LOOK
from handrail.server.hosted.secrecy import redactor_for
from handrail.server.hosted.tables import Agent, Chat, TurnRecord
from handrail.server.hosted.turn import Order
from handrail.server.hosted.writers import Writers
from handrail.server.plans.standing import require_plan
from handrail.server.services import Services

_TITLE_CHARACTERS = 80


async def new_chat(services: Services, agent: Agent, user_id: str, title: str = "") -> Chat:
    async with services.the(Writers), services.db.transaction() as db:
        db.add(chat := Chat(org_id=agent.org_id, agent_id=agent.id, user_id=user_id, title=title))
    return chat


async def start_turn(services: Services, chat_id: str, command_id: str, order: Order) -> str:
    """Gives the id of the turn: the same one for the same command, however often it comes."""
    digest = hashlib.sha256(msgspec.msgpack.encode(order, order="sorted")).hexdigest()
    same = select(TurnRecord.id, TurnRecord.digest).filter_by(
        chat_id=chat_id, command_id=command_id
    )
    while True:
        async with services.db.session() as db:
            if (chat := await db.get(Chat, chat_id)) is None:
                raise not_found("chat")
            if earlier := (await db.execute(same)).first():
                if earlier.digest != digest:
                    message = "That command id was used for another message. Give each its own."
                    raise Refusal(409, message, "command_reused")
                return str(earlier.id)
            if chat.running_turn:
                raise Refusal(409, "The agent is still replying. Wait, or stop it first.", "busy")
            await require_plan(services, db, chat.org_id)
            masked = _masked(order, await redactor_for(services, db, chat.org_id))
        record = TurnRecord(
            id=new_id(),
            chat_id=chat_id,
            command_id=command_id,
            digest=digest,
            origin=order.origin,
            order=msgspec.msgpack.encode(masked),
            held_a_secret=masked.text != order.text,
        )
        if await _occupy(services, chat, record, _title(masked.text)):
            await launch(record.id)
            return record.id


async def _occupy(services: Services, chat: Chat, record: TurnRecord, title: str) -> bool:
    """False if another turn has begun since `chat` was read."""
    untouched = update(Chat).filter_by(id=chat.id, epoch=chat.epoch, running_turn=None)
    occupied = untouched.values(
        running_turn=record.id,
        stop_reason=None,
        status="running",
        updated=now(),
        title=func.coalesce(func.nullif(Chat.title, ""), title),
    )
    async with services.the(Writers), services.db.transaction() as db:
        if is_free := bool(await db.scalar(occupied.returning(Chat.id))):
            db.add(record)
    return is_free


def _masked(order: Order, redactor: Redactor) -> Order:
    mask = redactor.mask
    standing = {label: mask(text) for label, text in order.standing.items()}
    return replace(order, text=mask(order.text), context=mask(order.context), standing=standing)


async def stop_turn(services: Services, chat_id: str, reason: str) -> None:
    await stop_turns(services, Chat.id == chat_id, reason=reason)


async def stop_turns(services: Services, *where: ColumnElement[bool], reason: str) -> None:
    """`where` are conditions on `Chat` and on the `TurnRecord` that is running."""
    chosen = select(TurnRecord.id).join(Chat, Chat.running_turn == TurnRecord.id).where(*where)
    running = update(Chat).where(Chat.running_turn.in_(chosen.correlate(None)))
    async with services.db.engine.begin() as db:
        await db.execute(running.filter_by(stop_reason=None).values(stop_reason=reason))
    await services.bus.publish(LOOK)


async def launch(turn_id: str) -> None:
    await durable.start_once(_turn, turn_id)


@DBOS.workflow(name="turn")
async def _turn(turn_id: str) -> None:
    """It has no steps of DBOS's: the chat's log is its checkpoint."""
    from handrail.server.hosted.crew import Crew  # its hands import this module

    await durable.services().the(Crew).carry(turn_id)


def _title(text: str) -> str:
    words = "".join(c if c.isprintable() else " " for c in text.strip()[:1000]).split()
    return " ".join(words)[:_TITLE_CHARACTERS] or "(attachment)"
