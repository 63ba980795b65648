"""The database, SQLite or Postgres, and what tables have in common."""

import secrets
from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime
from typing import Annotated, Any

from sqlalchemy import (
    URL,
    DateTime,
    Dialect,
    ForeignKey,
    MetaData,
    TypeDecorator,
    event,
    make_url,
    update,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.asyncio import AsyncSession, async_sessionmaker, create_async_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from handrail.protocol.errors import UsageError
from handrail.server.options import Options
from handrail.server.shortcuts import PostgresShortcuts, Shortcuts, SqliteShortcuts

_DRIVERS = {"sqlite": "sqlite+aiosqlite", "postgresql": "postgresql+asyncpg"}


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    return secrets.token_hex(10)


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite would forget the zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC)


class Base(DeclarativeBase):
    type_annotation_map = {datetime: Moment}
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        }
    )


class Record(Base):
    """A row with a random id and the time at which it was made."""

    __abstract__ = True
    id: Mapped[str] = mapped_column(primary_key=True, default=new_id, sort_order=-2)
    created_at: Mapped[datetime] = mapped_column(default=now, sort_order=-1)


OrgId = Annotated[
    str, mapped_column(ForeignKey("organizations.id", ondelete="CASCADE"), index=True)
]
UserId = Annotated[str, mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)]


class Database:
    def __init__(self, options: Options) -> None:
        self.url = _url(options)  # names no driver
        self.is_postgres = self.url.drivername == "postgresql"
        # asyncpg reads libpq's parameters, such as sslmode, only from an address of its own.
        self.dsn = self.url.render_as_string(hide_password=False)
        driver = _DRIVERS[self.url.drivername]
        self.engine = create_async_engine(
            URL.create(driver) if self.is_postgres else self.url.set(drivername=driver),
            connect_args={"dsn": self.dsn} if self.is_postgres else {"timeout": 30},
            pool_size=15,
            max_overflow=5,
            hide_parameters=True,
        )
        if not self.is_postgres:
            event.listen(self.engine.sync_engine, "connect", _prepare_sqlite)
        self.shortcuts: Shortcuts = (
            PostgresShortcuts(self.engine, self.dsn)
            if self.is_postgres
            else SqliteShortcuts(self.url)
        )
        self._sessions = async_sessionmaker(self.engine, expire_on_commit=False)

    def session(self) -> AsyncSession:
        """For `async with`. What is not committed is dropped."""
        return self._sessions()

    def transaction(self) -> AbstractAsyncContextManager[AsyncSession]:
        """Commits at the end of the block, unless it raises."""
        return self._sessions.begin()


def upsert(db: AsyncSession, table: type[Base]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    is_postgres = db.get_bind().dialect.name == "postgresql"
    return postgresql.insert(table) if is_postgres else sqlite.insert(table)


async def lock(db: AsyncSession, table: type[Record], id: str) -> None:
    """Others who lock this row wait until the transaction ends. SQLite has no FOR UPDATE."""
    await db.execute(update(table).where(table.id == id).values(created_at=table.created_at))


def _url(options: Options) -> URL:
    if not options.database:
        return URL.create("sqlite", database=str(options.data / "server.db"))
    try:
        url = make_url(options.database)
        if url.drivername in ("postgres", "postgresql"):
            return url.set(drivername="postgresql")
        if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
            return url
    except (ArgumentError, ValueError):
        pass
    raise UsageError("The database must be postgresql://USER@HOST/NAME or sqlite:///PATH.")


def _prepare_sqlite(connection: Any, _: object) -> None:
    cursor = connection.cursor()
    for pragma in ("journal_mode=WAL", "foreign_keys=ON"):
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()
