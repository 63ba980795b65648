import msgspec

from handrail.engine.connection import Connection
from handrail.engine.service import Service
from handrail.protocol.methods.base import Empty, Params
from handrail.protocol.methods.composer import (
    Choices,
    ChooseProfile,
    ReadUnsent,
    SaveChoices,
    SaveUnsent,
    Unsent,
)
from handrail.store.faults import Decode, decoder

_decode: Decode[Unsent] = decoder(Unsent)


async def unsent_read(engine: Service, params: ReadUnsent, client: Connection) -> Unsent:
    saved = engine.workspace.store.unsent(params.chat or "")
    return _decode(saved) if saved else Unsent("", [])


async def unsent_save(engine: Service, params: SaveUnsent, client: Connection) -> Empty:
    if params.chat:
        engine.workspace.require_chat(params.chat)
    engine.workspace.store.put_unsent(params.chat or "", msgspec.msgpack.encode(params.message))
    return Empty()


async def choices_read(engine: Service, params: Params, client: Connection) -> Choices:
    return msgspec.json.decode(engine.workspace.store.facts().get("choices", "{}"), type=Choices)


async def choices_save(engine: Service, params: SaveChoices, client: Connection) -> Empty:
    engine.workspace.store.put_facts({"choices": msgspec.json.encode(params.choices).decode()})
    return Empty()


async def choices_profile(engine: Service, params: ChooseProfile, client: Connection) -> Choices:
    choices = await choices_read(engine, params, client)
    profile = engine.workspace.caller(client.env).settings.profiles.get(params.name or "")
    choices.profile = params.name if profile else None
    if profile and profile.model:
        choices.model = None
    if profile and (profile.model or profile.effort):
        choices.effort = None
    if profile and profile.access:
        choices.access = None
    await choices_save(engine, SaveChoices(choices=choices), client)
    return choices
