import asyncio

from handrail.connector.client import BrokerClient
from handrail.connector.diagnostics import diagnostics
from handrail.connector.folder import prepare
from handrail.connector.home import Home
from handrail.engine.connection import Connection
from handrail.engine.service import Service
from handrail.protocol.methods.base import Empty, Params
from handrail.protocol.methods.connectors import (
    ConnectorDiagnostics,
    ConnectorFolder,
    Connectors,
    PairConnector,
    PairingOffer,
    PrepareConnector,
    UnpairConnector,
    UnpairedConnectors,
)


async def connector_status(engine: Service, params: Params, client: Connection) -> Connectors:
    return await BrokerClient(_home(engine), client.env).status()


async def connector_pair(
    engine: Service, params: PairConnector, client: Connection
) -> PairingOffer:
    return await BrokerClient(_home(engine), client.env).pair(params.port)


async def connector_withdraw(engine: Service, params: Params, client: Connection) -> Empty:
    await BrokerClient(_home(engine), client.env).withdraw()
    return Empty()


async def connector_unpair(
    engine: Service, params: UnpairConnector, client: Connection
) -> UnpairedConnectors:
    return await BrokerClient(_home(engine), client.env).unpair(params.site)


async def connector_folder(
    engine: Service, params: PrepareConnector, client: Connection
) -> ConnectorFolder:
    return await asyncio.to_thread(prepare, _home(engine), params.source)


async def connector_diagnostics(
    engine: Service, params: Params, client: Connection
) -> ConnectorDiagnostics:
    return diagnostics(_home(engine))


def _home(engine: Service) -> Home:
    return Home(engine.workspace.data_folder)
