"""Checks on all of a node's streams with a few queries, so that no stream waits for one."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import select

from handrail.server.access import Actor, still_current
from handrail.server.background import every
from handrail.server.hosted.tables import Chat
from handrail.server.services import Services

_LOOK_SECONDS = 1
_TRUSTED_SECONDS = 60  # how long a look vouches for access, if the database then gives no other


@dataclass(eq=False)
class Watch:
    chat: str
    actor: Actor | None
    looked: float
    revision: int | None = 0  # None once the chat is deleted
    has_access: bool = True

    @property
    def is_stale(self) -> bool:
        return time.monotonic() - self.looked > _TRUSTED_SECONDS


class Lookout:
    def __init__(self, services: Services) -> None:
        self._db = services.db
        self._watches: set[Watch] = set()

    @contextmanager
    def watching(self, chat: str, actor: Actor | None = None) -> Iterator[Watch]:
        self._watches.add(watch := Watch(chat, actor, time.monotonic()))
        try:
            yield watch
        finally:
            self._watches.remove(watch)

    async def keep_looking(self) -> None:
        await every(_LOOK_SECONDS, self._look, "Could not check on the open streams")

    async def _look(self) -> None:
        if not (watches := list(self._watches)):
            return
        chats = select(Chat.id, Chat.revision).where(Chat.id.in_({w.chat for w in watches}))
        async with self._db.session() as db:
            revisions = {row.id: row.revision for row in await db.execute(chats)}
            current = await still_current(db, {watch.actor for watch in watches if watch.actor})
        for watch in watches:
            watch.revision, watch.looked = revisions.get(watch.chat), time.monotonic()
            watch.has_access = watch.actor is None or watch.actor in current
