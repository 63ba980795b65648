import asyncio

from handrail.engine.choosing import address_of, resolved
from handrail.engine.connection import Connection
from handrail.engine.routes import has_rules
from handrail.engine.service import Service
from handrail.engine.setup import save_setup
from handrail.models import registry
from handrail.protocol.messages import ModelListing
from handrail.protocol.methods.models import (
    ChosenModel,
    ModelChoice,
    ResolvedTerms,
    ResolveTerms,
    SavedSetup,
    SaveSetup,
)


async def model_list(engine: Service, params: ModelChoice, client: Connection) -> ModelListing:
    caller = engine.workspace.caller(client.env)
    return await registry.list_models(params.model, address_of(params, caller), caller)


async def model_choose(engine: Service, params: ModelChoice, client: Connection) -> ChosenModel:
    caller = engine.workspace.caller(client.env)
    address = address_of(params, caller)
    if has_rules(caller):
        from handrail.engine.router import Router

        lineup = await Router(engine.workspace, caller, params.model, address).lineup()
        if not lineup.queue:
            raise lineup.refusal()
        return ChosenModel(lineup.queue[0].model)
    return ChosenModel(await registry.choose_model(params.model, address, caller))


async def terms_resolve(engine: Service, params: ResolveTerms, client: Connection) -> ResolvedTerms:
    return resolved(params, engine.workspace, client.env)


async def setup_save(engine: Service, params: SaveSetup, client: Connection) -> SavedSetup:
    return await asyncio.to_thread(save_setup, params, engine.workspace)
