"""Prices and windows from genai-prices, which is too heavy to live in the engine."""

import asyncio
import os
import time
from contextlib import suppress
from importlib.util import find_spec

import msgspec
from msgspec import Struct

from handrail import installation
from handrail.protocol.messages import Usage
from handrail.protocol.settings import ModelSettings

_LOOKUP_SECONDS = 60


class Rates(Struct, frozen=True):
    """US dollars a million tokens, for a request with more than `above` input tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    above: int = 0


class PriceCard(Struct, frozen=True):
    context_window: int | None = None
    tiers: tuple[Rates, ...] = ()  # lowest first

    def facts(self, input_tokens: int) -> ModelSettings:
        if not self.tiers:
            return ModelSettings(context_window=self.context_window)
        rates = next((t for t in reversed(self.tiers) if input_tokens > t.above), self.tiers[0])
        return ModelSettings(
            context_window=self.context_window,
            input_price=rates.input,
            output_price=rates.output,
            cached_input_price=rates.cache_read,
            cache_write_price=rates.cache_write,
        )


class Query(Struct, frozen=True):
    price_list: str | None
    url: str
    name: str

    @property
    def key(self) -> str:
        return f"{self.price_list or self.url} {self.name}"


class _Cache(Struct):
    edition: str
    cards: dict[str, PriceCard] = {}


def cost(facts: ModelSettings, usage: Usage, cache_write_tokens: int) -> float | None:
    if facts.input_price is None or facts.output_price is None:
        return None
    fresh = max(0, usage.input_tokens - usage.cached_input_tokens - cache_write_tokens)
    charges = (
        (fresh, facts.input_price),
        (usage.cached_input_tokens, facts.cached_input_price),
        (cache_write_tokens, facts.cache_write_price),
        (usage.output_tokens, facts.output_price),
    )
    return sum(n * (facts.input_price if price is None else price) for n, price in charges) / 1e6


class PriceList:
    def __init__(self, cache_folder: str) -> None:
        self._path = os.path.join(cache_folder, "prices.json")

    def cached(self, query: Query) -> PriceCard | None:
        return self._load().cards.get(query.key)

    async def look_up(self, queries: list[Query]) -> list[PriceCard]:
        """A card for each query. A blank one says that the price is unknown."""
        cache = self._load()
        missing = [query for query in queries if query.key not in cache.cards]
        if missing and (found := await _ask_genai_prices(missing)):
            cache.cards |= {query.key: card for query, card in zip(missing, found, strict=True)}
            self._save(cache)
        return [cache.cards.get(query.key, PriceCard()) for query in queries]

    def _load(self) -> _Cache:
        edition = _edition()
        with suppress(OSError, msgspec.DecodeError), open(self._path, "rb") as file:
            cache = msgspec.json.decode(file.read(), type=_Cache)
            if cache.edition == edition:
                return cache
        return _Cache(edition)

    def _save(self, cache: _Cache) -> None:
        temporary = f"{self._path}.{os.getpid()}"
        with suppress(OSError):  # without a cache the next task only has to ask again
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            with open(temporary, "wb") as file:
                file.write(msgspec.json.encode(cache))
            os.replace(temporary, self._path)


def _edition() -> str:
    """Changes with the installed package, and daily, since prices can have starting dates."""
    package = find_spec("genai_prices")
    installed = os.stat(package.origin).st_mtime_ns if package and package.origin else 0
    return f"{installed} {time.strftime('%Y-%m-%d', time.gmtime())}"


async def _ask_genai_prices(queries: list[Query]) -> list[PriceCard] | None:
    command = installation.python("-m", "handrail.models.price_lookup")
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
    try:
        async with asyncio.timeout(_LOOKUP_SECONDS):
            answer, _ = await process.communicate(msgspec.json.encode(queries))
        return msgspec.json.decode(answer, type=list[PriceCard])
    except (TimeoutError, msgspec.DecodeError):
        return None
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
