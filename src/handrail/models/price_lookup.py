"""A short-lived process that answers price queries: JSON in, JSON out."""

import sys
from datetime import UTC, datetime
from decimal import Decimal

import msgspec
from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import ModelPrice, TieredPrices

from handrail.models.prices import PriceCard, Query, Rates

_FIELDS = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok")


def card_for(query: Query) -> PriceCard:
    url = None if query.price_list else query.url
    try:
        _, model = get_snapshot().find_provider_model(query.name, None, query.price_list, url)
    except LookupError:
        return PriceCard()
    return PriceCard(model.context_window, _tiers(model.get_prices(datetime.now(UTC))))


def _tiers(price: ModelPrice) -> tuple[Rates, ...]:
    prices = [getattr(price, field, None) for field in _FIELDS]
    starts = {tier.start for p in prices if isinstance(p, TieredPrices) for tier in p.tiers}
    tiers = []
    for start in sorted({0, *starts}):
        fresh, output, cache_read, cache_write = (_rate(p, start) for p in prices)
        if fresh is not None and output is not None:
            tiers.append(Rates(fresh, output, cache_read, cache_write, above=start))
    return tuple(tiers)


def _rate(price: Decimal | TieredPrices | None, start: int) -> float | None:
    if isinstance(price, TieredPrices):
        reached = [tier.price for tier in price.tiers if tier.start <= start]
        return float(reached[-1] if reached else price.base)
    return None if price is None else float(price)


if __name__ == "__main__":
    queries = msgspec.json.decode(sys.stdin.buffer.read(), type=list[Query])
    sys.stdout.buffer.write(msgspec.json.encode([card_for(query) for query in queries]))
