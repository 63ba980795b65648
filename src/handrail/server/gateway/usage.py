"""What was used in a month: by a member, by the organization, and by each of its members."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from sqlalchemy import func, or_, select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.access import Admin, Member
from handrail.server.accounts.tables import Membership, User
from handrail.server.gateway.spending import Amounts, this_month, total
from handrail.server.gateway.tables import Budget, Hold, MemberBudget, Spending
from handrail.server.services import Db
from handrail.server.shapes import Page, Paging, View

router = APIRouter(prefix="/api/orgs/{org}/usage", tags=["usage"])

_SUMS = [func.coalesce(func.sum(getattr(Spending, name)), 0) for name in Amounts._fields]


async def _month(
    month: Annotated[str | None, Query(pattern=r"^[0-9]{4}-(0[1-9]|1[0-2])$")] = None,
) -> str:
    return month or this_month()


Month = Annotated[str, Depends(_month)]


class UsageTotals(View):
    requests: int
    failed_requests: int  # the provider refused them, and bills nothing
    unresolved_requests: int  # they gave no final count, so their tokens are estimates
    unpriced_requests: int
    input_tokens: int
    cached_input_tokens: int
    output_tokens: int
    cost_usd: float | None  # of the counted requests; null if some price is unknown
    unresolved_usd: float  # the most that the unresolved ones may have cost
    spent_usd: float  # what counts against a budget: all of the two that is known


class ModelUsage(UsageTotals):
    model: str


class MemberUsage(UsageTotals):
    user_id: str
    name: str
    email: str
    is_member: bool
    budget_usd: float | None
    has_own_budget: bool


class UsageReport(UsageTotals):
    month: str
    budget_usd: float | None
    reserved_usd: float  # for requests in flight
    models: list[ModelUsage]


@router.get("/me")
async def read_own_usage(actor: Member, month: Month, db: Db) -> UsageReport:
    own = await db.get(MemberBudget, (actor.org_id, actor.user_id))
    budget = own.usd if own else (await _budget(db, actor.org_id)).member_usd
    return await _report(db, month, budget, org_id=actor.org_id, user_id=actor.user_id)


@router.get("")
async def read_usage(actor: Admin, month: Month, db: Db) -> UsageReport:
    budget = (await _budget(db, actor.org_id)).organization_usd
    return await _report(db, month, budget, org_id=actor.org_id)


@router.get("/members")
async def list_member_usage(
    actor: Admin, month: Month, db: Db, paging: Paging
) -> Page[MemberUsage]:
    """The members, and those who have left but used something in that month."""
    org = actor.org_id
    members = select(Membership.user_id).filter_by(org_id=org)
    spenders = select(Spending.user_id).filter_by(org_id=org, month=month)
    sums = await _sums_by(db, Spending.user_id, org_id=org, month=month)
    budgets = await db.scalars(select(MemberBudget).filter_by(org_id=org))
    own = {budget.user_id: budget.usd for budget in budgets}
    usual, current = (await _budget(db, org)).member_usd, set(await db.scalars(members))

    def view(user: User) -> MemberUsage:
        return MemberUsage(
            **_totals(sums.get(user.id) or total([])),
            user_id=user.id,
            name=user.name,
            email=user.email,
            is_member=user.id in current,
            budget_usd=own.get(user.id, usual),
            has_own_budget=user.id in own,
        )

    users = select(User).where(or_(User.id.in_(members), User.id.in_(spenders)))
    return await paging.of(db, users.order_by(User.email), view)


async def _budget(db: AsyncSession, org_id: str) -> Budget:
    return await db.get(Budget, org_id) or Budget()


async def _report(db: AsyncSession, month: str, budget: float | None, **whose: str) -> UsageReport:
    sums = await _sums_by(db, Spending.model, month=month, **whose)
    # In this order, a request that is settled meanwhile does not show twice.
    held = await db.scalar(select(func.sum(Hold.usd)).filter_by(month=month, **whose))
    whole = _totals(total(sums.values()))
    models = [ModelUsage(**_totals(sums[model]), model=model) for model in sorted(sums)]
    return UsageReport(
        **whole, month=month, budget_usd=budget, reserved_usd=held or 0, models=models
    )


async def _sums_by(db: AsyncSession, column: Any, **whose: str) -> dict[str, Amounts]:
    rows = await db.execute(select(column, *_SUMS).filter_by(**whose).group_by(column))
    return {key: Amounts._make(sums) for key, *sums in rows}


def _totals(amounts: Amounts) -> dict[str, Any]:
    settled = amounts.settled_usd
    return {
        **amounts._asdict(),
        "cost_usd": None if amounts.unpriced_requests else settled,
        "spent_usd": settled + amounts.unresolved_usd,
    }
