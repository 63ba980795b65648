import os

import msgspec

import handrail
from handrail import installation
from handrail.engine.connection import Connection
from handrail.engine.service import Service
from handrail.protocol import PROTOCOL_VERSION
from handrail.protocol.errors import ConflictError
from handrail.protocol.methods.base import Empty, Params
from handrail.protocol.methods.engine import (
    CommandOutcome,
    EngineStatus,
    Initialize,
    ReadCommand,
    StopEngine,
)


async def initialize(engine: Service, params: Initialize, client: Connection) -> EngineStatus:
    engine.tasks.check_root()
    client.env = params.env
    client.identity = msgspec.structs.replace(client.identity, name=params.name)
    # A process has one umask: the latest client's, but never a looser one while work goes on.
    if (before := os.umask(params.umask)) and engine.tasks.running:
        os.umask(params.umask | before)
    return await engine_status(engine, params, client)


async def engine_status(engine: Service, params: Params, client: Connection) -> EngineStatus:
    return EngineStatus(
        protocol=PROTOCOL_VERSION,
        version=handrail.__version__,
        build=engine.build + ", replaced" * installation.is_replaced(),
        pid=os.getpid(),
        root=engine.workspace.root,
        state_folder=engine.workspace.state_folder,
        clients=len(engine.clients),
        running_tasks=len(engine.tasks.running),
        running_jobs=sum(job.running for job in engine.workspace.jobs.listed()),
        client=client.identity.client,
    )


async def engine_stop(engine: Service, params: StopEngine, client: Connection) -> Empty:
    status = await engine_status(engine, params, client)
    if params.only_if_idle and (status.running_tasks or status.running_jobs):
        raise ConflictError(f"The engine of {status.root} is at work. Try again later.")
    engine.request_stop()
    return Empty()


async def command_read(engine: Service, params: ReadCommand, client: Connection) -> CommandOutcome:
    async with engine.turn_of(params.command_id):
        receipt = engine.workspace.store.receipts.get(params.command_id)
    return CommandOutcome(bool(receipt), msgspec.json.decode(receipt or b"{}").get("chat"))
