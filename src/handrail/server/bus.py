"""Tells every node that something happened. Messages can be lost, so truth stays in tables."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import asyncpg

from handrail.server.background import alongside
from handrail.server.database import Database

GONE = "gone"  # an agent or a member, whose things outside the database are to follow
_CHANNEL = "handrail"
_BACKLOG = 10_000
_PIECE = 7000  # NOTIFY takes under 8,000 bytes
_IDLE_SECONDS = 5  # until a silent connection is tested
log = logging.getLogger(__name__)


class Bus:
    def __init__(self) -> None:
        self._listeners: dict[str, set[asyncio.Queue[str]]] = {}
        self._outbox: asyncio.Queue[tuple[str, str]] | None = None
        self._pieces: dict[int, list[str]] = {}  # by the sender's process id in Postgres

    async def publish(self, topic: str, payload: str = "") -> None:
        """Never waits. Commit first whatever the listeners will go and read."""
        self._deliver(topic, payload)
        if self._outbox is not None:
            with suppress(asyncio.QueueFull):
                self._outbox.put_nowait((topic, payload))

    @contextmanager
    def subscribe(self, topic: str) -> Iterator[asyncio.Queue[str]]:
        messages: asyncio.Queue[str] = asyncio.Queue(_BACKLOG)
        self._listeners.setdefault(topic, set()).add(messages)
        try:
            yield messages
        finally:
            self._listeners[topic].remove(messages)
            if not self._listeners[topic]:
                del self._listeners[topic]

    @asynccontextmanager
    async def joined(self, database: Database) -> AsyncIterator[None]:
        if not database.is_postgres:
            yield
            return
        self._outbox = asyncio.Queue(_BACKLOG)
        listening = asyncio.Event()
        async with alongside(self._relay(database.dsn, self._outbox, listening)):
            await listening.wait()
            yield

    def _deliver(self, topic: str, payload: str) -> None:
        for messages in self._listeners.get(topic, ()):
            with suppress(asyncio.QueueFull):
                messages.put_nowait(payload)

    async def _relay(
        self, dsn: str, outbox: asyncio.Queue[tuple[str, str]], listening: asyncio.Event
    ) -> None:
        while True:
            try:
                connection = await asyncpg.connect(dsn, command_timeout=30)
                try:
                    self._pieces.clear()
                    await connection.add_listener(_CHANNEL, self._heard)
                    listening.set()
                    while True:
                        await connection.execute(
                            "SELECT pg_notify($1, piece) FROM unnest($2::text[]) AS piece",
                            _CHANNEL,
                            await _next_pieces(outbox),
                        )
                finally:
                    connection.terminate()
            except Exception as error:  # asyncpg also reports a lost connection as its own fault
                log.warning("Lost touch with the other nodes, and trying again: %s", error)
                await asyncio.sleep(1)

    def _heard(self, connection: asyncpg.Connection, sender: int, _: str, piece: str) -> None:
        if sender == connection.get_server_pid():
            return
        left, _, text = piece.partition(" ")
        self._pieces.setdefault(sender, []).append(text)
        if left == "0":
            for topic, payload in json.loads("".join(self._pieces.pop(sender))):
                self._deliver(topic, payload)


async def _next_pieces(outbox: asyncio.Queue[tuple[str, str]]) -> list[str]:
    """All that waits, for one transaction, whose notifications arrive together and in order."""
    try:
        async with asyncio.timeout(_IDLE_SECONDS):
            first = await outbox.get()
    except TimeoutError:
        return []
    text = json.dumps([first, *(outbox.get_nowait() for _ in range(outbox.qsize()))])
    pieces = [text[start : start + _PIECE] for start in range(0, len(text), _PIECE)]
    return [f"{len(pieces) - number} {piece}" for number, piece in enumerate(pieces, 1)]
