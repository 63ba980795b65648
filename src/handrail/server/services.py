"""What one node holds while it serves, and the dependencies that hand it to a route."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar, cast

import aiohttp
from fastapi import Depends
from sqlalchemy.ext.asyncio import AsyncSession
from starlette.requests import HTTPConnection

from handrail.server import schema
from handrail.server.bus import Bus
from handrail.server.database import Database
from handrail.server.mail import Mail
from handrail.server.options import Options
from handrail.server.outgoing import guarded_session
from handrail.server.vault import Vault

T = TypeVar("T")


@dataclass
class Services:
    options: Options
    db: Database
    bus: Bus
    vault: Vault
    outgoing: aiohttp.ClientSession
    mail: Mail
    stopping: asyncio.Event = field(default_factory=asyncio.Event)  # streams end when it is set
    _kept: dict[type, Any] = field(default_factory=dict)

    def keep(self, part: T) -> T:
        """Holds something of an area's for as long as the node runs. `the` finds it by type."""
        self._kept[type(part)] = part
        return part

    def the(self, kind: type[T]) -> T:
        return cast(T, self._kept[kind])


@asynccontextmanager
async def open_services(options: Options) -> AsyncIterator[Services]:
    async with AsyncExitStack() as stack:
        database, bus, mail = Database(options), Bus(), Mail(options)
        stack.push_async_callback(database.engine.dispose)
        stack.push_async_callback(database.shortcuts.close)
        vault = await schema.prepare(database, options)
        await stack.enter_async_context(bus.joined(database))
        outgoing = await stack.enter_async_context(guarded_session(options))
        yield Services(options, database, bus, vault, outgoing, mail)


async def _services(connection: HTTPConnection) -> Services:
    return cast(Services, connection.app.state.services)


Shared = Annotated[Services, Depends(_services)]


async def _session(services: Shared) -> AsyncIterator[AsyncSession]:
    async with services.db.session() as db:
        yield db
        await db.commit()


# Committed when the route returns, before the response is sent. Dropped if it raises.
Db = Annotated[AsyncSession, Depends(_session, scope="function")]
