"""Runs DBOS, whose workflows outlast the node that began them."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, closing
from contextvars import Context
from typing import Any, TypeVar

from dbos import DBOS, DBOSConfig, SetWorkflowID

from handrail.server.services import Services

T = TypeVar("T")
_node: list[Services] = []  # a workflow's arguments are stored, so it cannot be handed these


def services() -> Services:
    return _node[0]


def outside_workflow(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """Within a workflow DBOS numbers its own calls, and expects the same ones after a recovery."""
    return asyncio.create_task(work, context=Context())


async def start_once(workflow: Callable[[str], Coroutine[Any, Any, None]], id: str) -> None:
    """DBOS knows it by the id that it is given, so starting it twice runs it once."""

    async def begin() -> None:
        with SetWorkflowID(id):
            await DBOS.start_workflow_async(workflow, id)

    await outside_workflow(begin())


@asynccontextmanager
async def launched(shared: Services, node: str) -> AsyncIterator[None]:
    """With no Conductor key and no OTLP, DBOS talks to its database and to nothing else."""
    config: DBOSConfig = {
        "name": "handrail",
        "system_database_url": shared.db.dsn if shared.db.is_postgres else _own_file(shared),
        "sys_db_pool_size": 6,
        "executor_id": node,
        "application_version": "1",  # by default a hash of the code: upgrades would strand work
        "scheduler_polling_interval_sec": 5,  # how soon a new routine can first run
        "enable_otlp": False,
        "log_level": "WARNING",
    }
    _node[:] = [shared]
    DBOS(config=config)
    DBOS.launch()  # on this thread, so that workflows run on the server's loop
    try:
        yield
    finally:
        DBOS.destroy()


def _own_file(shared: Services) -> str:
    """SQLite has one writer at a time, so sharing the file would make requests wait."""
    path = shared.options.data / "workflows.db"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode = WAL")
    return f"sqlite:///{path}"
