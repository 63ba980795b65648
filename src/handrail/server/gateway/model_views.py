"""A model as members, admins and engines see it."""

from typing import Annotated, Literal

import msgspec
from pydantic import Field

from handrail.models.meter import Meter
from handrail.protocol.messages import Effort
from handrail.server.gateway.facts import meter_of, profile_of
from handrail.server.gateway.tables import ModelProvider
from handrail.server.shapes import Body, View

Tokens = Annotated[int, Field(ge=1024, le=100_000_000)]
Price = Annotated[float, Field(ge=0, le=100_000)]  # US dollars a million tokens


class ModelOverrides(Body):
    """An admin's word, which goes before the provider's and the price list's."""

    context_window: Tokens | None = None
    max_output_tokens: Tokens | None = None
    input_price: Price | None = None
    cached_input_price: Price | None = None
    cache_write_price: Price | None = None
    output_price: Price | None = None
    efforts: Annotated[tuple[Effort, ...], Field(max_length=10)] | None = None
    images: bool | None = None
    tools: Literal["native", "text"] | None = None


class ModelAbilities(View):
    context_window: int | None
    max_output_tokens: int | None
    efforts: tuple[Effort, ...] | None
    images: bool | None
    tools: Literal["native", "text"] | None
    constrained: bool | None


class PriceTier(View):
    above: int  # input tokens
    input: float
    output: float
    cache_read: float | None
    cache_write: float | None


class ModelView(View):
    id: str
    provider: str
    kind: str
    name: str
    context_window: int | None
    max_output_tokens: int | None
    input_price: float | None
    output_price: float | None
    abilities: ModelAbilities
    price_tiers: list[PriceTier]  # empty if the price is unknown
    chosen: ModelOverrides


def model_view(provider: ModelProvider, name: str, reported: str, chosen: str = "{}") -> ModelView:
    profile = profile_of(provider.name, name, reported, chosen)
    meter = meter_of(profile, provider.kind, provider.base_url)
    facts, overrides = meter.facts(), msgspec.structs.asdict(profile.chosen)
    return ModelView(
        id=profile.id,
        provider=provider.name,
        kind=provider.kind,
        name=name,
        context_window=facts.context_window,
        max_output_tokens=facts.max_output_tokens,
        input_price=facts.input_price,
        output_price=facts.output_price,
        abilities=ModelAbilities.model_validate(facts),
        price_tiers=_tiers(meter),
        chosen=ModelOverrides(**{field: overrides[field] for field in ModelOverrides.model_fields}),
    )


def _tiers(meter: Meter) -> list[PriceTier]:
    starts = [rates.above for rates in meter.card.tiers] if meter.card else []
    return [
        PriceTier(
            above=above,
            input=facts.input_price,
            output=facts.output_price,
            cache_read=facts.cached_input_price,
            cache_write=facts.cache_write_price,
        )
        for above, facts in ((above, meter.facts(above + 1)) for above in starts or [0])
        if facts.input_price is not None and facts.output_price is not None
    ]
