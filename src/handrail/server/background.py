"""Work that a node does beside its requests."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

T = TypeVar("T")

log = logging.getLogger(__name__)


class Tasks(set[asyncio.Task[Any]]):
    """Those that have not ended. The loop itself holds a task only weakly."""

    def keep(self, task: asyncio.Task[T]) -> asyncio.Task[T]:
        self.add(task)
        task.add_done_callback(self.discard)
        return task


@asynccontextmanager
async def alongside(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Runs it for as long as the block lasts."""
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def every(seconds: float, work: Callable[[], Awaitable[object]], complaint: str) -> None:
    """A round that fails, as in an outage of the database, is logged and does not end the rest."""
    while True:
        await asyncio.sleep(seconds)
        try:
            await work()
        except Exception as error:
            log.warning("%s: %r", complaint, error)


async def nudged(nudges: asyncio.Queue[str], seconds: float) -> None:
    """Until it is time to read the tables: at a message, or without one, as the bus may lose it."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await nudges.get()
    while not nudges.empty():
        nudges.get_nowait()
