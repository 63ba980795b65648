"""What one model's requests cost."""

import asyncio
from collections.abc import Callable

from handrail.models.allowance import Allowance
from handrail.models.charges import Charge, Quote
from handrail.models.draft import Draft
from handrail.models.endpoint import Endpoint
from handrail.models.estimate import estimated_usage, usage_at_most
from handrail.models.prices import PriceCard, PriceList, Query, cost
from handrail.models.profile import Profile
from handrail.protocol.messages import Usage
from handrail.protocol.settings import ModelSettings

_lookups: set[asyncio.Task[None]] = set()


class Meter:
    """A price that is not cached yet is looked up while the first request is put together."""

    def __init__(self, profile: Profile, card: PriceCard | None = None) -> None:
        self.card = card
        self._profile = profile
        self._by_tier: dict[int, ModelSettings] = {}
        self._lookup: asyncio.Task[None] | None = None

    def find_card(self, endpoint: Endpoint, cache_folder: str) -> None:
        if self._profile.local:
            return
        prices, query = PriceList(cache_folder), price_query(endpoint, self._profile)
        self.card = prices.cached(query)
        if self.card is None:
            self._lookup = asyncio.create_task(self._look_up(prices, query))
            _lookups.add(self._lookup)
            self._lookup.add_done_callback(_lookups.discard)

    async def ready(self) -> None:
        if self._lookup and not self._lookup.done():
            await asyncio.wait([self._lookup])

    def charge(
        self, draft: Draft, reserved: Usage | None, seconds: float, input_tokens: Callable[[], int]
    ) -> Charge:
        """`reserved` is None if the model surely did no work. `input_tokens` is an estimate."""
        draft.drop_impossible_counts()
        usage, at_most = draft.usage, None
        if reserved and not draft.is_counted:
            at_most = usage_at_most(reserved, draft, seconds)
            if not usage.output_tokens:
                usage = estimated_usage(draft, input_tokens)
        return Charge(usage, self._cost(usage, draft.cache_write_tokens, draft.billed_usd), at_most)

    def _cost(self, usage: Usage, cache_write_tokens: int, billed: float | None) -> float | None:
        if billed is not None and self._profile.chosen.input_price is None:
            return billed
        return cost(self.facts(usage.input_tokens), usage, cache_write_tokens)

    def quote(self, most_input: int, output: Allowance) -> Quote:
        if not self._profile.chosen.context_window:  # the user's may be below the real one
            most_input = min(most_input, self.facts().context_window or most_input)
        facts = self.facts(most_input)
        input_price = output_price = None
        if facts.input_price is not None and facts.output_price is not None:
            cache_prices = (facts.cached_input_price or 0, facts.cache_write_price or 0)
            input_price = max(facts.input_price, *cache_prices) / 1e6
            output_price = facts.output_price / 1e6
        model, outputs = self._profile, (output.fewest, output.usual, output.most)
        return Quote(model.id, model.local, most_input, input_price, output_price, *outputs)

    def facts(self, input_tokens: int = 0) -> ModelSettings:
        """Only once it is ready."""
        tier = sum(input_tokens > rates.above for rates in self.card.tiers) if self.card else 0
        if tier not in self._by_tier:
            self._by_tier[tier] = self._profile.facts(self.card, input_tokens)
        return self._by_tier[tier]

    async def _look_up(self, prices: PriceList, query: Query) -> None:
        [self.card] = await prices.look_up([query])


def price_query(endpoint: Endpoint, profile: Profile) -> Query:
    return Query(endpoint.provider.price_list, endpoint.url, profile.name)


async def stop_lookups() -> None:
    for lookup in _lookups:
        lookup.cancel()
    await asyncio.gather(*_lookups, return_exceptions=True)
