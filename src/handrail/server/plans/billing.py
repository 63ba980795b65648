"""The calls to Stripe. What it says of a customer now is the truth; events only prompt a look."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from typing import Any

import stripe
from sqlalchemy import update

from handrail.server.access import Actor
from handrail.server.accounts.tables import Organization
from handrail.server.errors import Refusal
from handrail.server.plans.standing import PAID
from handrail.server.plans.tables import Plan
from handrail.server.services import Services

stripe.enable_telemetry = False

_NEVER_PAID = ("incomplete", "incomplete_expired")
_log = logging.getLogger(__name__)


class Billing:
    def __init__(self, services: Services) -> None:
        self._db, options = services.db, services.options
        self._return_url = f"{options.public_url}/orgs/{{}}/plan"
        self._secret = options.stripe_webhook_secret
        self._client = stripe.StripeClient(
            options.stripe_key or "",
            base_addresses={"api": options.stripe_url},
            http_client=stripe.AIOHTTPClient(timeout=20, session=services.outgoing),
        )

    def customer_in(self, payload: bytes, signature: str | None) -> str | None:
        """Whom a webhook is about."""
        try:
            event = self._client.construct_event(payload, signature, self._secret)
        except (stripe.SignatureVerificationError, ValueError):
            # The SDK's own words can describe the secret.
            advice = "Check the endpoint's signing secret, and the server's clock."
            raise Refusal(
                400, f"This is not an event that Stripe has just signed. {advice}"
            ) from None
        customer = event.to_dict()["data"]["object"].get("customer")
        return customer if isinstance(customer, str) else None

    async def new_customer(self, actor: Actor, organization: Organization) -> str:
        async with _explained():
            customer = await self._client.v1.customers.create_async(
                {"name": organization.name, "email": actor.email, "metadata": {"org": actor.org_id}}
            )
        return customer.id

    async def checkout(self, org_id: str, customer: str, price: str) -> tuple[str, str]:
        """The id and the address of a page on which to pay."""
        back = self._return_url.format(org_id)
        async with _explained():
            session = await self._client.v1.checkout.sessions.create_async(
                {
                    "mode": "subscription",
                    "customer": customer,
                    "client_reference_id": org_id,
                    "line_items": [{"price": price, "quantity": 1}],
                    "success_url": back,
                    "cancel_url": back,
                }
            )
        return session.id, session.url or back

    async def close_checkout(self, checkout: str) -> None:
        async with _explained():
            with suppress(stripe.InvalidRequestError):  # it is paid or has expired
                await self._client.v1.checkout.sessions.expire_async(checkout)

    async def portal(self, org_id: str, customer: str) -> str:
        async with _explained():
            session = await self._client.v1.billing_portal.sessions.create_async(
                {"customer": customer, "return_url": self._return_url.format(org_id)}
            )
        return session.url

    async def set_renewal(self, subscription: str, renews: bool) -> None:
        subscriptions = self._client.v1.subscriptions
        async with _explained():
            changed = await subscriptions.update_async(
                subscription, {"cancel_at_period_end": not renews}
            )
            if renews and changed.cancel_at:  # Stripe's own portal cancels by a date
                await subscriptions.update_async(subscription, {"cancel_at": ""})

    async def refresh(self, customer: str) -> None:
        """Copies the customer's subscription, so that a repeated or late event does no harm."""
        theirs = update(Plan).filter_by(customer=customer)
        async with self._db.transaction() as db:
            number = await db.scalar(theirs.values(asked=Plan.asked + 1).returning(Plan.asked))
        if number is None:  # the Stripe account may sell other things too
            return
        async with _explained():
            found = await self._client.v1.subscriptions.list_async(
                {"customer": customer, "status": "all", "limit": 100}
            )
        begun = [one for one in found.data if one.status not in _NEVER_PAID]
        if best := max(begun, key=_rank, default=None):
            async with self._db.transaction() as db:
                older = theirs.where(Plan.answered < number)
                await db.execute(older.values(answered=number, **_copy(best)))


def _rank(subscription: stripe.Subscription) -> tuple[bool, bool, int]:
    return subscription.status in PAID, subscription.status != "canceled", subscription.created


def _copy(subscription: stripe.Subscription) -> dict[str, Any]:
    item = subscription["items"].data[0]  # the period belongs to the item
    at_period_end = item.current_period_end if subscription.cancel_at_period_end else None
    ends = subscription.ended_at or subscription.cancel_at or at_period_end
    return {
        "subscription": subscription.id,
        "status": subscription.status,
        "interval": item.price.recurring and item.price.recurring.interval,
        "period_start": datetime.fromtimestamp(item.current_period_start, UTC),
        "period_end": datetime.fromtimestamp(item.current_period_end, UTC),
        "cancel_at": datetime.fromtimestamp(ends, UTC) if ends else None,
    }


@asynccontextmanager
async def _explained() -> AsyncIterator[None]:
    try:
        yield
    except stripe.StripeError as error:
        # Its message about a wrong key holds a part of that key.
        detail = "the key" if isinstance(error, stripe.AuthenticationError) else error.user_message
        _log.error("Stripe: %s: %s", type(error).__name__, detail)
        advice = "Try again. If it stays so, tell the server's operator: its log has the cause."
        raise Refusal(424, f"Stripe did not carry that out. {advice}", "stripe") from None
