"""Writes a turn's journal through to the database, and then tells the chat's followers."""

import asyncio
import logging
from collections.abc import Callable

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, bindparam, insert, text, update

from handrail.agent.feed import Feed
from handrail.agent.limits import Paused
from handrail.protocol.events import Delta, Event, Upsert
from handrail.protocol.log import Ended
from handrail.server.background import Tasks
from handrail.server.database import now
from handrail.server.hosted.batches import Batch, topic_of
from handrail.server.hosted.tables import Chat, StoredEntry
from handrail.server.hosted.working_copy import Unsaved, WorkingCopy
from handrail.server.hosted.writers import Writers
from handrail.server.services import Services
from handrail.server.shortcuts import AnyRow

_BATCH_SECONDS = 0.05
_FENCED = (
    update(Chat)
    .filter_by(id=bindparam("chat"), epoch=bindparam("held"))
    .returning(Chat.stop_reason)
)
_ADD_ENTRY = insert(StoredEntry)
_PUT_ITEM = text(  # the same in both databases, and compiled once
    "INSERT INTO chat_items (chat_id, id, item) VALUES (:chat_id, :id, :item) "
    "ON CONFLICT (chat_id, id) DO UPDATE SET item = excluded.item"
)
_encode = msgspec.msgpack.encode
log = logging.getLogger(__name__)


class Scribe:
    """`on_stop` gets the reason if a write finds that the turn is asked to stop."""

    def __init__(
        self,
        services: Services,
        chat: Chat,
        copy: WorkingCopy,
        feed: Feed,
        on_stop: Callable[[str], None],
        on_loss: Callable[[], None],
    ) -> None:
        self.is_lost = False  # another node has the turn, or a write failed: no other may follow
        self._services, self._chat, self._copy, self._feed = services, chat, copy, feed
        self._on_stop, self._on_loss = on_stop, on_loss
        self._revision, self._number = chat.revision, 0
        self._events: list[Event] = []
        self._timer: asyncio.TimerHandle | None = None
        self._writes = Tasks()
        self._lock = asyncio.Lock()
        feed.subscribers.add(self._note)

    async def flush(self) -> None:
        await asyncio.shield(self._begin_write())  # half a write would leave a hole in the log
        if self.is_lost:
            raise Paused("This node no longer has the turn.")

    def resend(self) -> None:
        for item in self._feed.live_items():
            self._note(Upsert(self._chat.id, 0, item))

    def _note(self, event: Event) -> None:
        last = self._events[-1] if self._events else None
        if isinstance(event, Delta) and isinstance(last, Delta) and last.id == event.id:
            self._events[-1] = replace(last, text=last.text + event.text)
        else:
            self._events.append(event)
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_BATCH_SECONDS, self._begin_write)

    def _begin_write(self) -> asyncio.Task[None]:
        return self._writes.keep(asyncio.create_task(self._write()))

    async def _write(self) -> None:
        async with self._lock:
            if self._timer:
                self._timer.cancel()
            events, self._events, self._timer = self._events, [], None
            unsaved, before = self._copy.take_unsaved(), self._revision
            if self.is_lost:
                return
            if unsaved and not await self._stored(unsaved):
                self.is_lost = True
                self._on_loss()
            elif events or unsaved:
                batch = Batch(self._chat.epoch, self._number, before, self._revision, events)
                self._number += 1
                payload = msgspec.json.encode(batch).decode()
                await self._services.bus.publish(topic_of(self._chat.id), payload)

    async def _stored(self, unsaved: Unsaved) -> bool:
        try:
            return await self._store(unsaved)
        except Exception:
            log.exception("Could not store a step of chat %s", self._chat.id)
            return False

    async def _store(self, unsaved: Unsaved) -> bool:
        chat = self._chat.id
        changes: dict[str, object] = {"revision": self._revision + 1}
        if unsaved.state:
            changes["state"] = _encode(unsaved.state)
        for entry in unsaved.entries.values():
            if isinstance(entry, Ended):
                changes.update(status=entry.status, running_turn=None, updated=now())
        values = {"chat": chat, "held": self._chat.epoch, **changes}
        entries = [
            {"chat_id": chat, "position": n, "entry": _encode(entry)}
            for n, entry in unsaved.entries.items()
        ]
        items = [{"chat_id": chat, "id": n, "item": _encode(i)} for n, i in unsaved.items.items()]

        def work(db: Connection) -> AnyRow | None:
            row = db.execute(_FENCED, values).first()
            if row and entries:
                db.execute(_ADD_ENTRY, entries)
            if row and items:
                db.execute(_PUT_ITEM, items)
            return row

        async with self._services.the(Writers):
            if (row := await self._services.db.shortcuts.durable(work)) is None:
                return False
        self._revision += 1
        if row.stop_reason:
            self._on_stop(row.stop_reason)
        return True
