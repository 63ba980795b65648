"""Whether an organization may start work, and the words for that."""

import math
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.accounts.tables import Membership, User
from handrail.server.database import now, upsert
from handrail.server.errors import Refusal
from handrail.server.plans.tables import Plan, Trial
from handrail.server.services import Services
from handrail.server.shortcuts import AnyRow
from handrail.server.vault import digest

TRIAL = timedelta(days=7)
GRACE = timedelta(days=3)  # after a renewal that failed, or of which Stripe has not told yet
FINISHING = timedelta(hours=1)  # for a task that was under way at the end
PAID = ("active", "trialing")
_TITLES = {"month": "Monthly plan", "year": "Yearly plan"}

State = Literal["off", "trial", "active", "past_due", "expired"]
DATES = (
    Plan.trial_ends_at,
    Plan.status,
    Plan.period_start,
    Plan.period_end,
    Plan.cancel_at,
)


class Standing(NamedTuple):
    state: State
    summary: str
    ends_at: datetime | None = None  # of the trial, the period or the grace
    renews: bool = False


async def require_plan(
    services: Services, db: AsyncSession, org_id: str, began: float | None = None
) -> None:
    """`began` is when the task did. It is the client's word, which `FINISHING` puts a limit to."""
    if not services.options.plans:
        return
    plan, moment = await plan_of(db, org_id), now()
    age = 0.0 if began is None else moment.timestamp() - began
    then = moment - timedelta(seconds=min(max(0.0, age), FINISHING.total_seconds()))
    standing = standing_of(plan, moment)
    if standing.state == "expired" and not _ran(plan, then, moment):
        raise Refusal(
            402,
            f"{standing.summary}, so the team server starts no new work. An owner of the "
            "organization can choose a plan in the portal. Chats stay readable, and your own "
            "keys and local models still work.",
            "plan_expired",
        )


def _ran(plan: Plan, then: datetime, moment: datetime) -> bool:
    was_cancelled_since = plan.cancel_at is not None and then < plan.cancel_at <= moment
    return was_cancelled_since or standing_of(plan, then).state != "expired"


def is_running(row: AnyRow) -> bool:
    """For a query that has joined `DATES`, to spare `require_plan` its own."""
    plan = Plan(**{column.key: getattr(row, column.key) for column in DATES})
    return row.trial_ends_at is not None and standing_of(plan, now()).state != "expired"


async def plan_of(db: AsyncSession, org_id: str) -> Plan:
    """The first look begins the trial, and commits `db`."""
    if plan := await db.get(Plan, org_id):
        return plan
    owners = select(User.email).join(Membership).filter_by(org_id=org_id, role="owner")
    people = sorted(digest(email) for email in await db.scalars(owners))
    earliest = select(func.min(Trial.ends_at)).where(Trial.owner.in_(people))
    ends_at = await db.scalar(earliest) or now() + TRIAL
    for owner in people:
        await db.execute(
            upsert(db, Trial).values(owner=owner, ends_at=ends_at).on_conflict_do_nothing()
        )
    first = upsert(db, Plan).values(org_id=org_id, trial_ends_at=ends_at)
    await db.execute(first.on_conflict_do_nothing())
    await db.commit()
    return await db.get_one(Plan, org_id)


def standing_of(plan: Plan, moment: datetime) -> Standing:
    paid = _paid(plan, moment)
    if paid and paid.state != "expired":
        return paid
    if moment < plan.trial_ends_at:
        return Standing(
            "trial", f"Trial: {_span(plan.trial_ends_at - moment)} left", plan.trial_ends_at
        )
    return paid or _ended("The trial", plan.trial_ends_at)


def _paid(plan: Plan, moment: datetime) -> Standing | None:
    if not (plan.period_start and plan.period_end):
        return None
    title = _TITLES.get(plan.interval or "", "Plan")
    if plan.status == "past_due":  # the period is already the one that was not paid for
        end = plan.period_start + GRACE
        if moment < end:
            summary = f"{title}: a payment failed. Pay by {_day(end)}"
            return Standing("past_due", summary, end, renews=not plan.cancel_at)
    if plan.status in ("past_due", "unpaid"):
        return Standing("expired", "A payment for the plan failed", plan.period_start)
    if plan.status not in PAID:
        return _ended("The plan", plan.cancel_at or plan.period_start)
    if plan.cancel_at and plan.cancel_at <= plan.period_end:
        ending = Standing("active", f"{title}: ends on {_day(plan.cancel_at)}", plan.cancel_at)
        return ending if moment < plan.cancel_at else _ended("The plan", plan.cancel_at)
    if moment < plan.period_end + GRACE:
        summary = f"{title}: renews on {_day(plan.period_end)}"
        return Standing("active", summary, plan.period_end, renews=True)
    return _ended("The plan", plan.period_end)


def _ended(what: str, moment: datetime) -> Standing:
    return Standing("expired", f"{what} ended on {_day(moment)}", moment)


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def _span(left: timedelta) -> str:
    hours = math.ceil(left / timedelta(hours=1))
    count, unit = (round(hours / 24), "day") if hours > 47 else (hours, "hour")
    return f"{count} {unit}{'s' * (count != 1)}"
