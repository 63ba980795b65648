"""The transactions on holds."""

from collections.abc import Mapping
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, update

from handrail.models.charges import Quote
from handrail.server.database import new_id, now
from handrail.server.gateway import spending
from handrail.server.gateway.allotment import output_within
from handrail.server.gateway.catalog import Payer
from handrail.server.gateway.spending import Amounts
from handrail.server.gateway.tables import Hold

_LEASE = timedelta(seconds=60)
_HOLD = insert(Hold)
_RELEASE = delete(Hold).where(Hold.id.in_(bindparam("ids", expanding=True))).returning(Hold)


class Reservation(NamedTuple):
    id: str
    quote: Quote
    output_tokens: int


def reserve(payer: Payer, quote: Quote, db: Connection) -> Reservation | None:
    """None if only other holds are in the way."""
    month = spending.this_month()
    standings = spending.locked_standings(db, payer, month)
    output = output_within(standings, quote) if standings else quote.most_output
    if output is None:
        return None
    reservation = Reservation(new_id(), quote, output)
    hold = {
        "id": reservation.id,
        "org_id": payer.org_id,
        "month": month,
        "user_id": payer.user_id,
        "model": quote.model,
        "usd": quote.cost(quote.input_tokens, output),
        "expires_at": now() + _LEASE,
    }
    db.execute(_HOLD, hold)
    return reservation


def settle(ended: Mapping[str, Amounts | None], db: Connection) -> None:
    """A hold that is gone has expired, and has been charged in full."""
    holds = db.execute(_RELEASE, {"ids": list(ended)})
    spending.add(db, [(hold, spent) for hold in holds if (spent := ended[hold.id])])


def renew(ids: list[str], db: Connection) -> None:
    db.execute(update(Hold).where(Hold.id.in_(ids)).values(expires_at=now() + _LEASE))


def settle_expired(db: Connection) -> None:
    """What a dead node had reserved may have been spent."""
    holds = db.execute(delete(Hold).where(Hold.expires_at < now()).returning(Hold))
    spending.add(db, [(hold, spending.abandoned(hold.usd)) for hold in holds])
