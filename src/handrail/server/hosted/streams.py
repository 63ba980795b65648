"""A chat's events, as server-sent events."""

import time
from collections.abc import AsyncIterator
from contextlib import aclosing

import msgspec
from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from handrail.protocol.methods.chats import Snapshot
from handrail.server.access import NO_ACCESS, Actor, Member
from handrail.server.hosted.finding import chat_of
from handrail.server.hosted.following import follow
from handrail.server.hosted.lookout import Lookout
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Id

router = APIRouter(prefix="/api/orgs/{org}/chats", tags=["chats"])
COMMENT_SECONDS = 3  # proxies close a silent connection


class EventStream(StreamingResponse):
    media_type = "text/event-stream"

    def __init__(self, frames: AsyncIterator[bytes], status_code: int = 200) -> None:
        """FastAPI reads the default of `status_code` when it describes a route."""
        super().__init__(frames, status_code, {"X-Accel-Buffering": "no"})


@router.get("/{chat}/events", response_class=EventStream)
async def follow_chat(actor: Member, chat: Id, db: Db, services: Shared) -> EventStream:
    """A `snapshot` replaces all that is shown. After `closed`, do not connect again."""
    await chat_of(db, actor.org_id, actor.user_id, chat)
    return EventStream(_frames(services, actor, chat))


async def _frames(services: Services, actor: Actor, chat: str) -> AsyncIterator[bytes]:
    yield b"retry: 1000\n\n"
    with services.the(Lookout).watching(chat, actor) as watch:
        async with aclosing(follow(services, chat)) as events:
            last_sent = time.monotonic()
            async for event in events:
                if watch.is_stale:
                    return  # connecting again checks the access afresh
                if not watch.has_access:
                    yield _frame({"message": NO_ACCESS}, b"closed")
                    return
                if event is not None:
                    yield _frame(event, b"snapshot" if isinstance(event, Snapshot) else b"")
                elif time.monotonic() - last_sent >= COMMENT_SECONDS:
                    last_sent = time.monotonic()
                    yield b":\n\n"
    if not services.stopping.is_set():
        yield _frame({"message": "This chat was deleted."}, b"closed")


def _frame(value: object, name: bytes) -> bytes:
    return (name and b"event: %s\n" % name) + b"data: %s\n\n" % msgspec.json.encode(value)
