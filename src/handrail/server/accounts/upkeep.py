"""What the accounts need while a node runs."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import delete

from handrail.server.accounts.hashing import Hashing
from handrail.server.accounts.tables import Attempts, BrowserSession, Invitation, OneTimeToken
from handrail.server.background import alongside, every
from handrail.server.database import now
from handrail.server.services import Services

_SWEEP_SECONDS = 3600


@asynccontextmanager
async def running(services: Services) -> AsyncIterator[None]:
    services.keep(Hashing())
    await _sweep(services)
    complaint = "Expired sessions and links could not be removed"
    async with alongside(every(_SWEEP_SECONDS, lambda: _sweep(services), complaint)):
        yield


async def _sweep(services: Services) -> None:
    for table in (Attempts, BrowserSession, Invitation, OneTimeToken):
        async with services.db.transaction() as db:
            await db.execute(delete(table).where(table.expires_at < now()))
