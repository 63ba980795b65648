"""What an editor's settings page reads and changes."""

import asyncio
from typing import Literal, get_args
from weakref import WeakKeyDictionary

import msgspec

from handrail.engine.connection import Connection
from handrail.engine.service import Service
from handrail.engine.setup import save_setup
from handrail.host.credentials import check_key, has_key_store
from handrail.host.settings import load_settings, save_values
from handrail.models.addresses import checked_url, first_set, settings_of
from handrail.models.endpoint import own_key
from handrail.models.providers import PROVIDERS, Provider
from handrail.protocol.errors import UsageError
from handrail.protocol.methods.base import Empty, Params
from handrail.protocol.methods.models import SaveSetup
from handrail.protocol.methods.settings import (
    LendKeys,
    Places,
    Preferences,
    ProviderListing,
    ProviderState,
    SaveAddress,
    SavedKey,
    SaveKey,
    SavePreferences,
)
from handrail.protocol.settings import ContextSettings
from handrail.team.keys import as_variables

_lent_variables: WeakKeyDictionary[Connection, set[str]] = WeakKeyDictionary()


async def settings_places(engine: Service, params: Params, client: Connection) -> Places:
    return Places(engine.workspace.config_file, engine.workspace.data_folder)


async def settings_read(engine: Service, params: Params, client: Connection) -> Preferences:
    settings = load_settings(engine.workspace.config_file)
    instructions = engine.workspace.store.facts().get("instructions", "")
    return Preferences(settings.context, list(settings.exclude), instructions)


async def settings_save(engine: Service, params: SavePreferences, client: Connection) -> Empty:
    values: dict[tuple[str, ...], object] = {
        ("context", name): _checked_limit(name, value) for name, value in params.context.items()
    }
    if params.exclude is not None:
        values[("exclude",)] = [pattern for pattern in params.exclude if pattern.strip()]
    save_values(engine.workspace.config_file, values)
    if params.instructions is not None:
        engine.workspace.store.put_facts({"instructions": params.instructions.strip() or None})
    return Empty()


async def provider_list(engine: Service, params: Params, client: Connection) -> ProviderListing:
    caller = engine.workspace.caller(client.env)

    async def state(provider: Provider) -> ProviderState:
        source: Literal["variable", "editor", "stored"] | None = None
        variables = provider.key_variables
        variable = next((name for name in variables if first_set(caller.env, [name])), None)
        if variable:
            source = "editor" if variable in _lent_variables.get(client, ()) else "variable"
        elif await own_key(provider, caller):
            source = "stored"
        address = settings_of(provider, caller).base_url
        name, title, needs_key = provider.name, provider.title, provider.needs_key
        return ProviderState(name, title, needs_key, source, variable or variables[0], address)

    return ProviderListing([await state(provider) for provider in PROVIDERS.values()])


async def provider_address(engine: Service, params: SaveAddress, client: Connection) -> Empty:
    provider = _provider(params.provider)
    url = checked_url(provider, params.base_url) if params.base_url else None
    save_values(engine.workspace.config_file, {("providers", provider.name, "base_url"): url})
    return Empty()


async def key_save(engine: Service, params: SaveKey, client: Connection) -> SavedKey:
    provider, key = _provider(params.provider), params.key.strip()
    check_key(key)
    if not await asyncio.to_thread(has_key_store):
        return SavedKey(None)
    setup = SaveSetup(provider=provider.name, key=key)
    return SavedKey((await asyncio.to_thread(save_setup, setup, engine.workspace)).key_store)


async def key_lend(engine: Service, params: LendKeys, client: Connection) -> Empty:
    """As variables, lent keys are masked and kept from commands like any other."""
    earlier = _lent_variables.get(client, ())
    own = {name: value for name, value in client.env.items() if name not in earlier}
    lent = {
        provider.key_variables[0]: params.keys[provider.name]
        for provider in PROVIDERS.values()
        if provider.name in params.keys and not first_set(own, provider.key_variables)
    } | as_variables(params.keys)
    client.env, _lent_variables[client] = own | lent, set(lent)
    return Empty()


def _checked_limit(name: str, value: float) -> int:
    limits = {field.name: field.type for field in msgspec.structs.fields(ContextSettings)}
    if name not in limits:
        raise UsageError(f"There is no limit {name}. Use: {', '.join(limits)}.")
    try:
        return int(msgspec.convert(value, limits[name], strict=False))
    except msgspec.ValidationError:
        bounds = get_args(limits[name])[1]
        span = f"from {bounds.ge} to {bounds.le}" if bounds.le else f"above {bounds.gt}"
        label = name.replace("_", " ").capitalize()
        raise UsageError(f"{label} must be a whole number {span}. Nothing was saved.") from None


def _provider(name: str) -> Provider:
    if name not in PROVIDERS:
        raise UsageError(f"There is no provider {name}. Use: {', '.join(PROVIDERS)}.")
    return PROVIDERS[name]
