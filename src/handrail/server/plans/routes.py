"""An organization's plan: reading, buying and cancelling it, and Stripe's webhook."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

from fastapi import APIRouter, Header, Request
from sqlalchemy import update
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.access import Actor, Anyone, Member, Owner
from handrail.server.accounts.tables import Organization
from handrail.server.audit import audit
from handrail.server.database import now
from handrail.server.errors import Refusal
from handrail.server.options import Options
from handrail.server.plans.standing import State, plan_of, standing_of
from handrail.server.plans.tables import Plan
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Body, View

if TYPE_CHECKING:
    from handrail.server.plans.billing import Billing

router = APIRouter(tags=["plan"])

Interval = Literal["month", "year"]
_PLAN = "/api/orgs/{org}/plan"


class PlanView(View):
    state: State
    summary: str  # a finished line
    ends_at: datetime | None  # of the trial, the period or the grace
    renews: bool
    interval: str | None = None
    intervals: list[Interval] = []  # that can be bought
    has_subscription: bool = False  # which runs or can be revived, so that none can be bought
    has_billing: bool = False


class CheckoutRequest(Body):
    interval: Interval


class StripePage(View):
    url: str


def prices(options: Options) -> dict[Interval, str]:
    given: dict[Interval, str | None] = {
        "month": options.stripe_monthly_price,
        "year": options.stripe_yearly_price,
    }
    return {interval: price for interval, price in given.items() if price}


@router.get(_PLAN)
async def read_plan(actor: Member, db: Db, services: Shared) -> PlanView:
    if not services.options.plans:
        return PlanView(state="off", summary="No plan is needed", ends_at=None, renews=False)
    plan = await plan_of(db, actor.org_id)
    return PlanView(
        **standing_of(plan, now())._asdict(),
        interval=plan.interval if plan.is_subscribed else None,
        intervals=list(prices(services.options)),
        has_subscription=plan.is_subscribed,
        has_billing=plan.customer is not None,
    )


@router.post(f"{_PLAN}/checkout")
async def start_checkout(
    actor: Owner, body: CheckoutRequest, db: Db, services: Shared
) -> StripePage:
    billing, price = _billing(services), prices(services.options).get(body.interval)
    if not price:
        raise Refusal(409, f"This server sells no plan by the {body.interval}. Choose the other.")
    plan, mine = await _plan(db, actor), update(Plan).filter_by(org_id=actor.org_id)
    if not plan.customer:
        organization = await db.get_one(Organization, actor.org_id)
        await db.commit()
        customer = await billing.new_customer(actor, organization)
        await db.execute(mine.filter_by(customer=None).values(customer=customer))
        plan = await _plan(db, actor)
    assert plan.customer
    if earlier := plan.checkout:  # or two open pages could both be paid
        await billing.close_checkout(earlier)
    await billing.refresh(plan.customer)
    if (await _plan(db, actor)).is_subscribed:
        raise Refusal(409, "The organization has a plan. Change or pay it on the billing page.")
    checkout, url = await billing.checkout(actor.org_id, plan.customer, price)
    latest = mine.filter_by(checkout=earlier).values(checkout=checkout)
    if not await db.scalar(latest.returning(Plan.org_id)):
        raise Refusal(409, "Another checkout has just begun. Use that one, or try again.")
    audit(db, actor, "plan.checkout", body.interval)
    return StripePage(url=url)


@router.post(f"{_PLAN}/cancel")
async def cancel_plan(actor: Owner, db: Db, services: Shared) -> PlanView:
    """It runs to the end of the period that is paid for."""
    return await _set_renewal(actor, db, services, renews=False)


@router.post(f"{_PLAN}/resume")
async def resume_plan(actor: Owner, db: Db, services: Shared) -> PlanView:
    return await _set_renewal(actor, db, services, renews=True)


@router.post(f"{_PLAN}/billing")
async def open_billing(actor: Owner, db: Db, services: Shared) -> StripePage:
    """Stripe's page for cards and invoices."""
    billing, plan = _billing(services), await _plan(db, actor)
    if not plan.customer:
        raise Refusal(409, "The organization has never had a plan. Choose one first.")
    await billing.refresh(plan.customer)  # an owner comes here when a payment has not shown
    return StripePage(url=await billing.portal(actor.org_id, plan.customer))


@router.post("/api/stripe/webhook", status_code=204)
async def take_stripe_event(
    _: Anyone,
    request: Request,
    services: Shared,
    stripe_signature: Annotated[str | None, Header(max_length=2000)] = None,
) -> None:
    billing = _billing(services)
    if customer := billing.customer_in(await request.body(), stripe_signature):
        await billing.refresh(customer)


async def _set_renewal(
    actor: Actor, db: AsyncSession, services: Services, renews: bool
) -> PlanView:
    billing, plan = _billing(services), await _plan(db, actor)
    if not (plan.is_subscribed and plan.subscription and plan.customer):
        raise Refusal(409, "The organization has no running plan. Choose one first.")
    await billing.set_renewal(plan.subscription, renews)
    await billing.refresh(plan.customer)
    await db.refresh(plan)
    audit(db, actor, "plan.resumed" if renews else "plan.cancelled")
    return await read_plan(actor, db, services)


async def _plan(db: AsyncSession, actor: Actor) -> Plan:
    """As it is now. No transaction stays open while Stripe is asked."""
    plan = await plan_of(db, actor.org_id)
    await db.refresh(plan)
    await db.commit()
    return plan


def _billing(services: Services) -> "Billing":
    if not services.options.plans:
        raise Refusal(409, "This server has no plans, so there is nothing to pay for.")
    from handrail.server.plans.billing import Billing  # the SDK is 35 MB

    return services.the(Billing)
