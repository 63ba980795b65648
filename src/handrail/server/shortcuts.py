"""Ways to the database for what every request does, at a fraction of a session's cost.

The async driver for SQLite changes threads five times for each statement.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

from sqlalchemy import URL, Connection, Engine, Executable, Row, create_engine, event
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

T = TypeVar("T")
AnyRow = Row[*tuple[Any, ...]]


class Shortcuts(Protocol):
    async def first(self, query: Executable, **values: object) -> AnyRow | None:
        """For a lookup by an index."""

    async def hurried(self, work: Callable[[Connection], T]) -> T:
        """A transaction that does not wait for the disk: a crash of the database may lose it."""

    async def durable(self, work: Callable[[Connection], T]) -> T:
        """A transaction that is on the disk when it returns."""

    async def close(self) -> None: ...


class PostgresShortcuts:
    def __init__(self, engine: AsyncEngine, dsn: str) -> None:
        self._engine = engine
        self._reads = engine.execution_options(isolation_level="AUTOCOMMIT")
        self._writes = create_async_engine(
            engine.url,
            connect_args={"dsn": dsn, "server_settings": {"synchronous_commit": "off"}},
            pool_size=4,
            max_overflow=0,
            hide_parameters=True,
        )

    async def first(self, query: Executable, **values: object) -> AnyRow | None:
        async with self._reads.connect() as db:
            return (await db.execute(query, values)).first()

    async def hurried(self, work: Callable[[Connection], T]) -> T:
        async with self._writes.begin() as db:
            return await db.run_sync(work)

    async def durable(self, work: Callable[[Connection], T]) -> T:
        async with self._engine.begin() as db:
            return await db.run_sync(work)

    async def close(self) -> None:
        await self._writes.dispose()


class SqliteShortcuts:
    def __init__(self, url: URL) -> None:
        self._engine, self._flushing = _sqlite(url, "NORMAL"), _sqlite(url, "FULL")
        self._writer = ThreadPoolExecutor(1)  # SQLite's own way to take turns is to sleep

    async def first(self, query: Executable, **values: object) -> AnyRow | None:
        with self._engine.connect() as db:  # no writer keeps a reader of a WAL database waiting
            return db.execute(query, values).first()

    async def hurried(self, work: Callable[[Connection], T]) -> T:
        return await self._transact(self._engine, work)

    async def durable(self, work: Callable[[Connection], T]) -> T:
        return await self._transact(self._flushing, work)

    async def close(self) -> None:
        self._writer.shutdown()
        self._engine.dispose()
        self._flushing.dispose()

    async def _transact(self, engine: Engine, work: Callable[[Connection], T]) -> T:
        def transaction() -> T:
            with engine.begin() as db:
                return work(db)

        return await asyncio.wrap_future(self._writer.submit(transaction))


def _sqlite(url: URL, synchronous: str) -> Engine:
    def prepare(connection: Any, _: object) -> None:
        connection.executescript(f"PRAGMA foreign_keys=ON; PRAGMA synchronous={synchronous}")

    engine = create_engine(url, connect_args={"timeout": 30}, hide_parameters=True)
    event.listen(engine, "connect", prepare)
    return engine
