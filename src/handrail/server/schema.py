"""Makes a database ready to serve: its tables, and the one key that all nodes must share."""

import os
from pathlib import Path

import asyncpg
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, insert, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Mapped, mapped_column

from handrail.protocol.errors import HandrailError, UsageError
from handrail.server.database import Base, Database
from handrail.server.options import PREFIX, Options
from handrail.server.vault import Vault, new_token

MIGRATIONS = Path(__file__).with_name("migrations")
_LOCK = int.from_bytes(b"handrail")


class KeyCheck(Base):
    """One row, which only the right key opens."""

    __tablename__ = "key_check"
    sealed: Mapped[str] = mapped_column(primary_key=True)


async def prepare(database: Database, options: Options) -> Vault:
    try:
        return await _prepare(database, options)
    except (OSError, DBAPIError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
        cause = str(getattr(error, "orig", error)).rstrip(".") or "it does not answer"
        raise UsageError(
            f"Cannot use the database {database.url.set(query={})}: {cause}. "
            "Check --database, and that this user may create tables in it."
        ) from None


async def _prepare(database: Database, options: Options) -> Vault:
    """All in one transaction, so a node that is refused changes nothing."""
    lock = f"SELECT pg_advisory_xact_lock({_LOCK})" if database.is_postgres else "BEGIN IMMEDIATE"
    async with database.engine.begin() as connection:
        await connection.exec_driver_sql(lock)
        await connection.run_sync(_migrate)
        sealed = await connection.scalar(select(KeyCheck.sealed))
        vault = Vault(options.key or _key_in(options.data / "key", may_create=sealed is None))
        if sealed is None:
            await connection.execute(insert(KeyCheck).values(sealed=vault.seal("")))
            return vault
        try:
            vault.open(sealed)
        except HandrailError:
            raise _wrong_key("This is not the key that the database was set up with") from None
        return vault


def _migrate(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if set(MigrationContext.configure(connection).get_current_heads()) - known:
        raise UsageError(
            "The database belongs to a newer Handrail, and was left as it is. "
            "Upgrade this node, or restore the backup from before the upgrade."
        )
    command.upgrade(config, "head")


def _key_in(file: Path, may_create: bool) -> str:
    if not file.exists():
        if not may_create:
            raise _wrong_key(f"The database was set up with a key, and {file} does not exist")
        with file.open("x") as stream:
            stream.write(new_token() + "\n")
            stream.flush()
            os.fsync(stream.fileno())
    return file.read_text("utf-8-sig", "replace").strip()


def _wrong_key(cause: str) -> UsageError:
    return UsageError(
        f"{cause}. Set {PREFIX}KEY to the first node's key: the value of that variable there, "
        "or else the content of the file `key` in its data folder."
    )
