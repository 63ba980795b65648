"""Work that a node does beside its requests."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any


@asynccontextmanager
async def alongside(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Runs it for as long as the block lasts."""
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def nudged(nudges: asyncio.Queue[str], seconds: float) -> None:
    """Until it is time to read the tables: at a message, or without one, as the bus may lose it."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await nudges.get()
    while not nudges.empty():
        nudges.get_nowait()
