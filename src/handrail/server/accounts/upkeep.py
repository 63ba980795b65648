"""What the accounts need while a node runs."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import delete

from handrail.server.accounts.hashing import Hashing
from handrail.server.accounts.tables import Attempts, BrowserSession, Invitation, OneTimeToken
from handrail.server.background import alongside
from handrail.server.database import now
from handrail.server.services import Services

_SWEEP_SECONDS = 3600
log = logging.getLogger(__name__)


@asynccontextmanager
async def running(services: Services) -> AsyncIterator[None]:
    services.keep(Hashing())
    await _sweep(services)
    async with alongside(_keep_sweeping(services)):
        yield


async def _keep_sweeping(services: Services) -> None:
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        try:
            await _sweep(services)
        except Exception:
            log.exception("Expired sessions and links could not be removed this time")


async def _sweep(services: Services) -> None:
    for table in (Attempts, BrowserSession, Invitation, OneTimeToken):
        async with services.db.transaction() as db:
            await db.execute(delete(table).where(table.expires_at < now()))
