"""What each request adds to a month's totals, and how the totals stand against the budgets."""

import functools
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import Connection, Executable, bindparam, func, select, true, update
from sqlalchemy.dialects import postgresql, sqlite

from handrail.models.charges import Charge, Quote
from handrail.protocol.messages import Usage
from handrail.server.accounts.tables import Organization
from handrail.server.database import now
from handrail.server.gateway.allotment import Standing
from handrail.server.gateway.catalog import Payer
from handrail.server.gateway.tables import Hold, Spending
from handrail.server.shortcuts import AnyRow

_ACCOUNT = ("org_id", "month", "user_id", "model")


class Amounts(NamedTuple):
    requests: int = 1
    failed_requests: int = 0
    unresolved_requests: int = 0
    unpriced_requests: int = 0
    input_tokens: int = 0
    cached_input_tokens: int = 0
    output_tokens: int = 0
    settled_usd: float = 0.0
    unresolved_usd: float = 0.0


def this_month() -> str:
    return now().strftime("%Y-%m")


def of(charge: Charge, quote: Quote) -> Amounts:
    usage, most = charge.usage, charge.at_most
    if most:
        amounts = abandoned(quote.cost(most.input_tokens, most.output_tokens))
    elif usage == Usage():
        return Amounts(failed_requests=1)
    else:
        usd = charge.cost_usd
        amounts = Amounts(unpriced_requests=int(usd is None), settled_usd=usd or 0.0)
    return amounts._replace(
        input_tokens=usage.input_tokens,
        cached_input_tokens=usage.cached_input_tokens,
        output_tokens=usage.output_tokens,
    )


def abandoned(most_usd: float | None) -> Amounts:
    unpriced = int(most_usd is None)
    return Amounts(unresolved_requests=1, unpriced_requests=unpriced, unresolved_usd=most_usd or 0)


def add(db: Connection, by_hold: Iterable[tuple[AnyRow, Amounts]]) -> None:
    by_account = defaultdict(list)
    for hold, amounts in by_hold:
        by_account[tuple(getattr(hold, name) for name in _ACCOUNT)].append(amounts)
    for account in sorted(by_account):  # in one order, so that two nodes cannot deadlock
        row = dict(zip(_ACCOUNT, account, strict=True)) | total(by_account[account])._asdict()
        db.execute(_adding(db.dialect.name), row)


def total(amounts: Iterable[Amounts]) -> Amounts:
    return Amounts._make(map(sum, zip(Amounts(requests=0), *amounts, strict=True)))


@functools.cache
def _adding(dialect: str) -> Executable:
    new = postgresql.insert(Spending) if dialect == "postgresql" else sqlite.insert(Spending)
    sums = {name: getattr(Spending, name) + new.excluded[name] for name in Amounts._fields}
    return new.on_conflict_do_update(index_elements=_ACCOUNT, set_=sums)


def _totals(table: type[Spending] | type[Hold], usd: Any) -> Any:
    own = func.sum(usd).filter(table.user_id == bindparam("user"))
    return (
        select(func.coalesce(func.sum(usd), 0).label("all"), func.coalesce(own, 0).label("own"))
        .where(table.org_id == bindparam("org"), table.month == bindparam("month"))
        .subquery()
    )


_LOCK = update(Organization).filter_by(id=bindparam("org")).values(name=Organization.name)
_SPENT = _totals(Spending, Spending.settled_usd + Spending.unresolved_usd)
_HELD = _totals(Hold, Hold.usd)
# One statement, so that a request which is settled meanwhile is seen in exactly one of the two.
_STANDING = select(_SPENT, _HELD).join_from(_SPENT, _HELD, true())


def locked_standings(db: Connection, payer: Payer, month: str) -> list[Standing]:
    """Of the budgets that are set. No node reserves against them until the transaction ends."""
    if payer.organization_usd is None and payer.member_usd is None:
        return []
    db.execute(_LOCK, {"org": payer.org_id})
    whose = {"org": payer.org_id, "user": payer.user_id, "month": month}
    spent, own_spent, held, own_held = db.execute(_STANDING, whose).one()
    standings = []
    if payer.organization_usd is not None:
        standings.append(Standing("The organization's", payer.organization_usd, spent, held))
    if payer.member_usd is not None:
        standings.append(Standing("Your", payer.member_usd, own_spent, own_held))
    return standings
