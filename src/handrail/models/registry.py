"""The way into the model layer: choose a model, open it, or list what there is."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from handrail.models import meter, transport
from handrail.models.addresses import configured_url
from handrail.models.discovery import catalog, local_offers, offers
from handrail.models.endpoint import own_key, reach
from handrail.models.http_model import HttpModel
from handrail.models.port import Caller, Model, ModelError
from handrail.models.prices import PriceList, Query
from handrail.models.profile import Profile
from handrail.models.providers import (
    ANTHROPIC,
    COMPATIBLE,
    KEYLESS,
    NAMEABLE,
    PROVIDERS,
    TEAM,
    Provider,
)
from handrail.protocol.errors import HandrailError, KeyRefusedError, SetupError, UsageError
from handrail.protocol.messages import ModelListing
from handrail.protocol.settings import ModelSettings

_NAMES = ", ".join(NAMEABLE)


async def choose_model(
    model: str | None, base_url: str | None, caller: Caller, accepts: Callable[[str], bool] = bool
) -> str:
    """PROVIDER:NAME of the model that was asked for, or else of the first found and accepted."""
    _check_settings(caller)
    if named := named_model(model, caller):
        split(named)
        return named
    if caller.key:
        raise UsageError("A key was given but no model. Name the model that the key is for.")
    if url := named_url(None, base_url, caller):
        # No vendor's key is sent to an address whose provider was not named.
        return await _served_model(url, caller, accepts)
    for provider in PROVIDERS.values():
        if provider.needs_key:
            usual = f"{provider.name}:{provider.default_model}"
            if await own_key(provider, caller) and accepts(usual):
                return usual
            continue
        with suppress(ModelError):
            for offer in await offers(provider, None, caller):
                if found := next(filter(accepts, offer.chat_models()), None):
                    return found
    for info in await caller.team(caller).listed() if caller.team else ():
        if accepts(info.id):
            return info.id
    variables = ", ".join(p.key_variables[0] for p in PROVIDERS.values() if p.needs_key)
    raise SetupError(
        "No model is set, no key was found, and no local server offers a model. "
        f"Run `handrail setup`; or set one of {variables}; "
        "or start Ollama, llama.cpp or LM Studio with a model. "
        "In VS Code, open Models and keys, or take one of the editor's own from the model menu. "
        "If your team has a server, sign in with `handrail login`, or Handrail: Sign In in VS Code."
    )


async def open_model(model: str | None, base_url: str | None, caller: Caller) -> Model:
    chosen = await choose_model(model, base_url, caller)
    provider, name = split(chosen)
    if provider is TEAM:
        if not caller.team:
            raise UsageError(f"{chosen} is a team server's model. Sign in with `handrail login`.")
        return await caller.team(caller).open(chosen)
    if provider in KEYLESS:
        if base_url or caller.key:
            raise UsageError(f"{chosen} takes no address and no key. Leave them out.")
        if provider.name not in caller.sources:
            raise UsageError(f"{chosen} serves only Handrail's own tasks. Choose another model.")
        return await caller.sources[provider.name](caller).open(name)
    url = (
        named_url(model, base_url, caller)
        or configured_url(provider, caller)
        or provider.default_url
        or await _local_url(provider, name, caller)
    )
    return await HttpModel.open(await reach(provider, url, caller), name, caller)


async def list_models(model: str | None, base_url: str | None, caller: Caller) -> ModelListing:
    _check_settings(caller)
    named, url = named_model(model, caller), named_url(model, base_url, caller)
    chosen = split(named)[0] if named else COMPATIBLE if url else None
    keyless = (source(caller).listed() for source in caller.sources.values())
    listings = await asyncio.gather(_team_listing(caller), catalog(chosen, url, caller), *keyless)
    return ModelListing(
        [model for listing in listings for model in listing.models],
        [problem for listing in listings for problem in listing.problems],
    )


async def _team_listing(caller: Caller) -> ModelListing:
    try:
        return ModelListing(await caller.team(caller).listed() if caller.team else [], [])
    except HandrailError as error:
        return ModelListing([], [str(error)])


async def prices_of(model: str | None, caller: Caller) -> tuple[str, ModelSettings]:
    """List prices, by default of a usual model for coding. No provider is asked."""
    model = model or f"{ANTHROPIC.name}:{ANTHROPIC.default_model}"
    provider, name = split(model)
    query = Query(provider.price_list, provider.default_url or "", name)
    [card] = await PriceList(caller.cache_folder).look_up([query])
    chosen = caller.settings.models.get(model) or ModelSettings()
    return model, Profile(model, name, False, ModelSettings(), chosen).facts(card)


async def close() -> None:
    await meter.stop_lookups()
    await transport.close()


def named_model(model: str | None, caller: Caller) -> str | None:
    return model or caller.env.get("HANDRAIL_MODEL") or caller.settings.model


def named_url(model: str | None, base_url: str | None, caller: Caller) -> str | None:
    """The default address goes with the default model: another provider's key must not reach it."""
    default = named_model(None, caller)
    if base_url or (model and default and model.partition(":")[0] != default.partition(":")[0]):
        return base_url
    return caller.env.get("HANDRAIL_BASE_URL")


def split(model: str) -> tuple[Provider, str]:
    provider, _, name = model.partition(":")
    if provider not in NAMEABLE or not name.strip():
        raise UsageError(
            f"The model {model!r} is not PROVIDER:NAME with a known provider. The providers are "
            f"{_NAMES}; `handrail models` lists their models."
        )
    return NAMEABLE[provider], name


def _check_settings(caller: Caller) -> None:
    for name in caller.settings.providers:
        if name not in NAMEABLE:
            raise UsageError(
                f"config.toml has [providers.{name}], but there is no such provider. "
                f"Use one of {_NAMES}."
            )
    for model in caller.settings.models:
        if model.partition(":")[0] not in NAMEABLE:
            raise UsageError(
                f'config.toml has [models."{model}"], which names no provider. '
                f"Write it as PROVIDER:NAME, with one of {_NAMES}."
            )


async def _served_model(url: str, caller: Caller, accepts: Callable[[str], bool]) -> str:
    advice = "Name the model with --model PROVIDER:NAME."
    try:
        [offer] = await offers(COMPATIBLE, url, caller)
    except ModelError as error:
        kind = SetupError if isinstance(error, KeyRefusedError) else UsageError
        raise kind(f"An address is set but no model, and {error} {advice}") from None
    if found := next(filter(accepts, offer.chat_models()), None):
        return found
    raise UsageError(f"{offer.endpoint.label} lists no model. {advice}")


async def _local_url(provider: Provider, name: str, caller: Caller) -> str:
    for offer in await local_offers(provider, caller):
        if name in offer.models:
            return offer.endpoint.url
    raise UsageError(
        f"{provider.name} has no address, and no local llama.cpp or LM Studio offers {name}. "
        f"Give one with --base-url, or as base_url under [providers.{provider.name}] in "
        "config.toml."
    )
