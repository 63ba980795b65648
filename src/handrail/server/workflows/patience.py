"""Waits out an outage of the database, so that it costs a run no outcome and no follower."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from sqlalchemy.exc import DataError, IntegrityError

T = TypeVar("T")
_RETRY_SECONDS = 1
log = logging.getLogger(__name__)


async def patiently(attempt: Callable[[], Awaitable[T]]) -> T:
    while True:
        try:
            return await asyncio.shield(attempt())  # a query that is cut off costs its connection
        except (DataError, IntegrityError):
            raise
        except Exception as error:  # asyncpg has no common kind for a lost connection
            log.warning("A run is waiting for the database: %r", error)
            await asyncio.sleep(_RETRY_SECONDS)
