"""A chat as a snapshot and then events, on any node. Whatever is missed brings a new snapshot."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterator

import msgspec
from msgspec.structs import replace
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.protocol.events import Delta, Discard, Event, Upsert
from handrail.protocol.items import Item, ToolItem
from handrail.protocol.methods.chats import Snapshot
from handrail.server.hosted.batches import RESEND, Batch, topic_of
from handrail.server.hosted.lookout import Lookout, Watch
from handrail.server.hosted.tables import Chat, StoredItem
from handrail.server.hosted.working_copy import decode_item, decode_state
from handrail.server.services import Services

SNAPSHOT_ITEMS = 200
_SNAPSHOT_BYTES = 4_000_000
_IDLE_SECONDS = 1
_LOST_AFTER_SECONDS = 3  # of silence, if the rows are ahead of what was heard
_decode_batch = msgspec.json.Decoder(Batch).decode


async def read_page(db: AsyncSession, chat: Chat, before: int | None, limit: int) -> Snapshot:
    """The items are at least as new as `chat`."""
    query = select(StoredItem.item).filter_by(chat_id=chat.id).order_by(StoredItem.id.desc())
    if before is not None:
        query = query.where(StoredItem.id < before)
    rows = (await db.scalars(query.limit(limit + 1))).all()
    items, room = [], _SNAPSHOT_BYTES
    for row in rows[:limit]:
        items.append(decode_item(row))
        if (room := room - len(row)) < 0:
            break
    is_running = chat.running_turn is not None
    return Snapshot(0, items[::-1], len(rows) > len(items), is_running, decode_state(chat.state))


class Cursor:
    """What a follower has been told, from one snapshot on."""

    def __init__(self, chat: Chat) -> None:
        self.revision = chat.revision
        self.lacks_an_item = chat.running_turn is not None
        self._epoch, self._next = chat.epoch, -1
        self._seq = 0
        self._live: set[int] = set()  # the items that deltas may extend

    def is_past(self, batch: Batch) -> bool:
        return batch.epoch < self._epoch or batch.revision_before < self.revision

    def has_missed_something_before(self, batch: Batch) -> bool:
        is_next = (batch.epoch, batch.number) == (self._epoch, self._next)
        return batch.revision_before > self.revision or (bool(self._live) and not is_next)

    def advance(self, batch: Batch) -> Iterator[Event]:
        self._epoch, self._next, self.revision = batch.epoch, batch.number + 1, batch.revision
        for event in batch.events:
            match event:
                case Upsert(item=item) if _is_live(item):
                    self._live.add(item.id)
                    self.lacks_an_item = False
                case Upsert(item=item):
                    self._live.discard(item.id)
                case Delta() | Discard() if event.id not in self._live:
                    self.lacks_an_item = True
                    continue
                case Discard():
                    self._live.remove(event.id)
            self._seq += 1
            yield replace(event, seq=self._seq)


def _is_live(item: Item) -> bool:
    is_running = isinstance(item, ToolItem) and item.status == "running"
    return is_running or getattr(item, "streaming", False)


async def follow(services: Services, chat_id: str) -> AsyncGenerator[Snapshot | Event | None, None]:
    """None comes each idle second. It ends if the chat is deleted or this node is stopping."""
    with (
        services.bus.subscribe(topic_of(chat_id)) as inbox,
        services.the(Lookout).watching(chat_id) as watch,
    ):
        while not services.stopping.is_set():
            async with services.db.session() as db:
                if (chat := await db.get(Chat, chat_id)) is None:
                    return
                snapshot = await read_page(db, chat, None, SNAPSHOT_ITEMS)
            yield snapshot
            async for event in _until_a_gap(services, chat, inbox, watch):
                yield event


async def _until_a_gap(
    services: Services, chat: Chat, inbox: asyncio.Queue[str], watch: Watch
) -> AsyncGenerator[Event | None, None]:
    cursor, seconds_behind, may_ask = Cursor(chat), 0, 0.0
    while not services.stopping.is_set():
        if cursor.lacks_an_item and time.monotonic() >= may_ask:
            cursor.lacks_an_item, may_ask = False, time.monotonic() + _IDLE_SECONDS
            await services.bus.publish(RESEND, chat.id)
        try:
            async with asyncio.timeout(_IDLE_SECONDS):
                batch = _decode_batch(await inbox.get())
        except TimeoutError:
            if watch.revision is None or seconds_behind >= _LOST_AFTER_SECONDS:
                return
            seconds_behind += _IDLE_SECONDS * (watch.revision > cursor.revision)
            yield None
            continue
        seconds_behind = 0
        if cursor.is_past(batch):
            continue
        if cursor.has_missed_something_before(batch):
            return
        for event in cursor.advance(batch):
            yield event
