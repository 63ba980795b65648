"""What a member's engine calls. Each request can be repeated, on any node."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import Annotated

import msgspec
from fastapi import APIRouter, Header
from sqlalchemy import func, update
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.protocol import link
from handrail.server.access import Actor, Member, still_current
from handrail.server.database import lock
from handrail.server.errors import Refusal, not_found
from handrail.server.hosted.control import stop_turns
from handrail.server.hosted.streams import EventStream
from handrail.server.hosted.tables import TurnRecord
from handrail.server.link import shapes
from handrail.server.link.frames import Frames
from handrail.server.link.opening import open_link
from handrail.server.link.standing import Standing, standing_of, topic_of
from handrail.server.link.tables import EditorCall, EditorLink
from handrail.server.services import Db, Services, Shared
from handrail.server.vault import digest

router = APIRouter(prefix=link.path_of("{org}", "").rstrip("/"), tags=["editor"])
Token = Annotated[str, Header(alias=link.TOKEN_HEADER, pattern=r"^[A-Za-z0-9_-]{32,128}$")]
_CHECK_SECONDS = 3
_STOP_SECONDS = 20


@router.post("/message")
async def send_from_editor(
    actor: Member, token: Token, message: shapes.EditorMessage, services: Shared
) -> shapes.EditorAccepted:
    link_id = _link_id(actor, token)
    async with services.db.session() as db:
        standing = await standing_of(db, link_id)
    if not (standing and standing.turn):
        chat = await open_link(services, actor, link_id, message, standing)
        return shapes.EditorAccepted(chat=chat, is_spent=False)
    is_spent = not standing.is_open
    if is_spent and not standing.closed:
        frames = [frame async for frame in Frames(services, link_id, standing).stored()]
        is_spent = not any(isinstance(f, link.Finished) and f.status == "done" for f in frames)
    return shapes.EditorAccepted(chat=standing.chat, is_spent=is_spent)


@router.get("/stream", response_class=EventStream)
async def follow_in_editor(actor: Member, token: Token, db: Db, services: Shared) -> EventStream:
    """Each event is a `Frame` of protocol/link.py. A new stream tells all again."""
    link_id = _link_id(actor, token)
    frames = Frames(services, link_id, await _started(db, link_id))
    return EventStream(_events(services, actor, frames))


@router.post("/working", status_code=204)
async def report_work(actor: Member, token: Token, working: shapes.EditorWorking, db: Db) -> None:
    await _change_call(db, _link_id(actor, token), working.call, beats=EditorCall.beats + 1)


@router.post("/result", status_code=204)
async def report_result(
    actor: Member, token: Token, given: shapes.EditorResult, db: Db, services: Shared
) -> None:
    link_id = _link_id(actor, token)
    result = link.Result(**{**vars(given), "images": shapes.checked(given.images)})
    first = func.coalesce(EditorCall.result, msgspec.msgpack.encode(result))
    await _change_call(db, link_id, given.call, result=first)
    await db.commit()
    await services.bus.publish(topic_of(link_id))


@router.post("/stop")
async def stop_from_editor(actor: Member, token: Token, services: Shared) -> shapes.EditorStopped:
    """Answers once the reply has ended, so that the next message finds the chat free."""
    link_id = _link_id(actor, token)
    async with services.db.session() as db:
        standing = await _started(db, link_id)
    await stop_turns(services, TurnRecord.id == standing.turn, reason="Stopped in the editor.")
    with suppress(TimeoutError):
        reply = Frames(services, link_id, standing).of_reply()
        async with asyncio.timeout(_STOP_SECONDS), aclosing(reply):
            async for frame in reply:
                if isinstance(frame, link.Finished):
                    bill = shapes.EditorBill.model_validate(frame.bill)
                    return shapes.EditorStopped(chat=standing.chat, bill=bill)
    raise Refusal(503, "The reply is still stopping. Try again.")


def _link_id(actor: Actor, token: str) -> str:
    return digest(f"{actor.org_id} {actor.user_id} {token}")


async def _started(db: AsyncSession, link_id: str) -> Standing:
    if (standing := await standing_of(db, link_id)) and standing.turn:
        return standing
    raise not_found("chat with that message")


async def _change_call(db: AsyncSession, link_id: str, call: str, **values: object) -> None:
    await lock(db, EditorLink, link_id)
    standing = await _started(db, link_id)
    change = update(EditorCall).filter_by(id=call, link_id=link_id).values(values)
    if not (standing.is_open and await db.scalar(change.returning(EditorCall.id))):
        reason = standing.closed or "The reply was stopped, or has no such call."
        raise Refusal(409, f"{reason} The call is void.", "void")


async def _events(services: Services, actor: Actor, frames: Frames) -> AsyncIterator[bytes]:
    checked = time.monotonic()
    async with aclosing(frames.of_reply()) as reply:
        async for frame in reply:
            if isinstance(frame, link.Asked) or time.monotonic() - checked >= _CHECK_SECONDS:
                async with services.db.session() as db:
                    if not await still_current(db, {actor}):
                        return  # the engine connects again, and is told why not
                checked = time.monotonic()
                yield b":\n\n"
            if frame:
                yield b"data: %s\n\n" % msgspec.json.encode(frame)
