"""Limits on attempts. They are counted in the database, so that all nodes count together."""

from datetime import timedelta
from ipaddress import ip_network
from math import ceil

from sqlalchemy import case, update
from sqlalchemy.ext.asyncio import AsyncSession
from starlette.requests import HTTPConnection

from handrail.server.accounts.tables import Attempts
from handrail.server.database import now, upsert
from handrail.server.errors import Refusal
from handrail.server.services import Services
from handrail.server.vault import digest

WINDOW = timedelta(minutes=15)


async def limit(services: Services, what: str, most: int, window: timedelta = WINDOW) -> None:
    """Counts one attempt, in a transaction of its own: call it before the route uses `Db`."""
    moment = now()
    is_open = Attempts.expires_at > moment
    async with services.db.transaction() as db:
        first = upsert(db, Attempts).values(
            digest=digest(what), count=1, expires_at=moment + window
        )
        counted = first.on_conflict_do_update(
            index_elements=[Attempts.digest],
            set_={
                "count": case((is_open, Attempts.count + 1), else_=1),
                "expires_at": case((is_open, Attempts.expires_at), else_=first.excluded.expires_at),
            },
        )
        count, ends = (
            await db.execute(counted.returning(Attempts.count, Attempts.expires_at))
        ).one()
    if count > most:
        seconds = ceil((ends - moment).total_seconds())
        message = f"Too many attempts. Try again in {ceil(seconds / 60)} min."
        raise Refusal(429, message, headers={"Retry-After": str(seconds)})


async def refund(db: AsyncSession, what: str) -> None:
    """Takes back one attempt, where only those that fail should count."""
    counted = update(Attempts).filter_by(digest=digest(what)).where(Attempts.count > 0)
    await db.execute(counted.values(count=Attempts.count - 1))


def source(connection: HTTPConnection) -> str:
    """Where a request comes from. Forwarded headers count only from the operator's proxies."""
    host = connection.client.host if connection.client else ""
    try:
        network = ip_network(host)
    except ValueError:
        return "unknown"
    mapped = getattr(network.network_address, "ipv4_mapped", None)
    # One subscriber has a whole /64.
    return str(mapped or (network.supernet(new_prefix=64) if network.version == 6 else host))
