"""An organization's model for an agent that runs on the server. It meters itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from handrail.models.charges import Charge, Grant, Quote
from handrail.models.http_model import HttpModel
from handrail.models.port import Conversation, Listener, Model, ModelError, Reply
from handrail.protocol.errors import UsageError
from handrail.protocol.messages import Effort, Message, ModelInfo, ToolSpec
from handrail.server.errors import Refusal
from handrail.server.gateway.catalog import TeamModel, find_model, not_enabled
from handrail.server.gateway.holds import Reservation
from handrail.server.gateway.ledger import Ledger
from handrail.server.services import Services


async def open_model(services: Services, org_id: str, user_id: str, model: str) -> Model:
    """`user_id` pays."""
    if not (found := await find_model(services.db, org_id, model, user_id)):
        raise UsageError(str(not_enabled(model)))
    inner = HttpModel(found.endpoint(services), found.profile, found.meter)
    return _MeteredModel(inner, _Account(services, found))


def no_cap(quote: Quote) -> Grant:
    """For the loop's `Limits`, which has no caps of its own here."""
    return Grant(quote.most_output, lambda _: None)


@dataclass(frozen=True)
class _Account:
    services: Services
    model: TeamModel

    async def reserve(self, quote: Quote) -> Reservation:
        """A budget that is lowered, or a model that is turned off, holds from the next request."""
        payer = self.model.payer
        current = await find_model(self.services.db, payer.org_id, quote.model, payer.user_id)
        try:
            if not current:
                raise not_enabled(quote.model)
            return await self.services.the(Ledger).reserve(current.payer, quote)
        except Refusal as refusal:
            raise ModelError(str(refusal)) from None


@dataclass(frozen=True)
class _MeteredModel:
    inner: Model
    account: _Account

    @property
    def info(self) -> ModelInfo:
        return self.inner.info

    async def ready(self) -> None:
        await self.inner.ready()

    def converse(
        self, system: str, tools: Sequence[ToolSpec], effort: Effort | None, cache_key: str
    ) -> Conversation:
        conversation = self.inner.converse(system, tools, effort, cache_key)
        return _MeteredConversation(conversation, self.account)


@dataclass(frozen=True)
class _MeteredConversation:
    inner: Conversation
    account: _Account

    def add(self, message: Message) -> None:
        self.inner.add(message)

    def restart(self, tools: Sequence[ToolSpec]) -> None:
        self.inner.restart(tools)

    async def reply(
        self, listener: Listener, room: int | None = None, outlasts_outages: bool = True
    ) -> Reply:
        metering = cast(Listener, _Metering(listener, self.account))
        return await self.inner.reply(metering, room, outlasts_outages)


class _Metering:
    """A listener that also reserves in the ledger."""

    def __init__(self, listener: Listener, account: _Account) -> None:
        self._listener, self._account = listener, account

    def __getattr__(self, name: str) -> Any:
        return getattr(self._listener, name)

    async def reserve(self, quote: Quote) -> Grant:
        own = await self._listener.reserve(quote)
        try:
            reservation = await self._account.reserve(quote)
        except BaseException:
            own.settle(Charge())
            raise

        def settle(charge: Charge) -> None:
            self._account.services.the(Ledger).settle(reservation, charge)
            own.settle(charge)

        return Grant(min(own.output_tokens, reservation.output_tokens), settle)
