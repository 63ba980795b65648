"""The organization's models, reached through the team server's gateway in their own formats."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import msgspec
from msgspec import Struct

from handrail.models.addresses import settings_of
from handrail.models.endpoint import usual_timeout
from handrail.models.failures import Failure, Kind, refusal
from handrail.models.http_model import HttpModel
from handrail.models.meter import Meter
from handrail.models.port import Caller, Model, UnavailableError
from handrail.models.prices import PriceCard, Rates
from handrail.models.profile import Profile
from handrail.models.providers import PROVIDERS, RELAYED_HEADER, TASK_BEGAN_HEADER, TEAM
from handrail.protocol.errors import UsageError
from handrail.protocol.messages import ModelInfo
from handrail.protocol.settings import ModelSettings
from handrail.store.store import Store
from handrail.team.client import SIGN_IN, UnreachableError
from handrail.team.team import Team

_MOST_MODELS = 200  # that an organization can enable
_ASK_AN_ADMIN = "Tell an admin of your organization, or choose another model."
_ADVICE: Mapping[Kind, str] = dict.fromkeys(("key", "quota", "missing"), _ASK_AN_ADMIN)
_NOT_FINAL = (408, 413, 429)


class _Offer(Struct):
    id: str
    provider: str
    kind: str
    name: str
    abilities: ModelSettings
    price_tiers: tuple[Rates, ...]

    @property
    def card(self) -> PriceCard:
        return PriceCard(tiers=self.price_tiers)


class _Offers(Struct):
    items: list[_Offer]


class _Cause(Struct):
    code: str
    message: str


class _Refusal(Struct):
    error: _Cause


class GatewayModels:
    def __init__(self, caller: Caller, store: Store, began: float) -> None:
        self._caller, self._team, self._began = caller, Team(caller, store), began

    async def listed(self) -> list[ModelInfo]:
        offers = await self._offers() if await self._team.key() else []
        return [self._profile(offer).info(offer.card) for offer in offers]

    async def open(self, model: str) -> Model:
        offer = next((offer for offer in await self._offers() if offer.id == model), None)
        if not offer:
            raise UsageError(
                f"Your organization does not offer {model}. `handrail models` lists those that it "
                "does; an admin can enable more in the portal."
            )
        server, provider = await self._team.endpoint(), PROVIDERS[offer.kind]
        chosen, organization = settings_of(TEAM, self._caller), await self._team.organization()
        endpoint = replace(
            server,
            provider=TEAM._replace(wire=provider.wire),
            url=f"{server.url}/api/orgs/{organization}/gateway/{offer.provider}",
            headers={**server.headers, TASK_BEGAN_HEADER: str(self._began)},
            timeout=chosen.timeout or usual_timeout(provider),
            retries=chosen.retries,
            title=f"{offer.provider} through {server.url}",
            advice=_ADVICE,
            refusal=_refusal,
        )
        profile = self._profile(offer)
        return HttpModel(endpoint, profile, Meter(profile, offer.card))

    async def _offers(self) -> list[_Offer]:
        try:
            path = f"/api/orgs/{await self._team.organization()}/models"
            client = await self._team.client()
            offers = await client.get(path, _Offers, limit=_MOST_MODELS)
        except UnreachableError as error:  # so that a routing rule's fallback takes over
            raise UnavailableError(str(error), "") from None
        return [offer for offer in offers.items if offer.kind in PROVIDERS]

    def _profile(self, offer: _Offer) -> Profile:
        chosen = self._caller.settings.models.get(offer.id) or ModelSettings()
        return Profile(offer.id, offer.name, False, offer.abilities, chosen)


def _refusal(status: int, body: bytes, headers: Mapping[str, str]) -> Failure:
    """What the team server itself refuses is final, and its message needs nothing added."""
    failure = refusal(status, body, headers)
    if 400 <= status < 500 and status not in _NOT_FINAL and RELAYED_HEADER not in headers:
        with suppress(ValueError):
            message = msgspec.json.decode(body, type=_Refusal).error.message
            signed_out = f"The team server does not accept your key. {SIGN_IN}"
            failure.kind, failure.cause = "refused", signed_out if status == 401 else message
    return failure
