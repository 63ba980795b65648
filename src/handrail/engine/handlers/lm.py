import asyncio
from typing import Any

from handrail.engine.connection import Connection
from handrail.engine.handlers.composer import choices_read
from handrail.engine.lm import channel, lending
from handrail.engine.service import Service
from handrail.protocol.messages import Image, Text, ToolCall
from handrail.protocol.methods.base import Empty
from handrail.protocol.methods.lm import AskOwnModel, LmEnding, LmPart, LmRequest, OwnModels
from handrail.protocol.methods.models import ModelChoice

_lent: dict[tuple[Connection, str], asyncio.Task[LmEnding]] = {}  # by window and request


async def lm_part(engine: Service, params: LmPart, client: Connection) -> Empty:
    if receive := channel.receivers.get((client, params.request)):
        receive(params.part)
    return Empty()


async def lm_list(engine: Service, params: ModelChoice, client: Connection) -> OwnModels:
    chosen = await choices_read(engine, params, client)
    return await lending.own_models(engine.workspace, client.env, params, chosen)


async def lm_ask(engine: Service, params: AskOwnModel, client: Connection) -> LmEnding:
    def send(part: Text | Image | ToolCall) -> None:
        client.tell("editor/part", LmPart(request=params.request, part=part))

    work = asyncio.create_task(lending.lend(engine.workspace, client.env, params, send))
    _lent[client, params.request] = work
    endings: list[asyncio.Future[Any]] = [work, client.closing]
    try:
        await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
    finally:
        work.cancel()
        _lent.pop((client, params.request), None)
    return work.result() if work.done() and not work.cancelled() else LmEnding()


async def lm_stop(engine: Service, params: LmRequest, client: Connection) -> Empty:
    if work := _lent.get((client, params.request)):
        work.cancel()
    return Empty()
