import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from handrail.server.abilities import routes
from handrail.server.abilities.integrations import routes as integrations
from handrail.server.abilities.memory import routes as memory
from handrail.server.abilities.routines import routes as routines
from handrail.server.abilities.sending import routes as sending
from handrail.server.abilities.skills import routes as skills
from handrail.server.abilities.tidying import keep_tidy
from handrail.server.abilities.workspace.folders import Folders
from handrail.server.area import Area
from handrail.server.background import alongside
from handrail.server.services import Services


@asynccontextmanager
async def _running(services: Services) -> AsyncIterator[None]:
    services.keep(await asyncio.to_thread(Folders, services.options))
    async with alongside(keep_tidy(services)):
        yield


_MODULES = (routes, memory, skills, integrations, routines, sending)
AREA = Area([module.router for module in _MODULES], _running)
