"""What is known of a model: from the price list, from its provider and from an admin."""

import functools
from datetime import date

import msgspec

from handrail.models.meter import Meter
from handrail.models.price_lookup import card_for
from handrail.models.prices import PriceCard, Query
from handrail.models.profile import Profile
from handrail.models.providers import PROVIDERS, TEAM
from handrail.protocol.settings import ModelSettings
from handrail.server.database import now


def model_id(provider: str, name: str) -> str:
    return f"{TEAM.name}:{provider}/{name}"


def stored(settings: ModelSettings) -> str:
    return msgspec.json.encode(settings).decode()


def profile_of(provider: str, name: str, reported: str, chosen: str) -> Profile:
    return Profile(model_id(provider, name), name, False, _settings(reported), _settings(chosen))


def meter_of(profile: Profile, kind: str, base_url: str) -> Meter:
    card = _card(Query(PROVIDERS[kind].price_list, base_url, profile.name), now().date())
    # The list has the price of such a model's text, and its images cost many times that.
    return Meter(profile, PriceCard(card.context_window) if profile.is_image_model else card)


@functools.lru_cache(4096)
def _card(query: Query, _: date) -> PriceCard:
    """Prices can have starting dates."""
    return card_for(query)


def _settings(text: str) -> ModelSettings:
    try:
        return msgspec.json.decode(text, type=ModelSettings)
    except msgspec.ValidationError:  # a provider reported nonsense, such as a window of -1
        return ModelSettings()
