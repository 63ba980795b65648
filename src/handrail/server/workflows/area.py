from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from handrail.server.area import Area
from handrail.server.background import alongside
from handrail.server.services import Services
from handrail.server.workflows import drafts, routes, runs, templates
from handrail.server.workflows.carrier import Carrier
from handrail.server.workflows.sandbox.pool import Sandbox
from handrail.server.workflows.upkeep import keep_up


@asynccontextmanager
async def _running(services: Services) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        stack.push_async_callback(services.keep(Sandbox()).close)
        stack.push_async_callback(services.keep(Carrier(services)).leave)
        await stack.enter_async_context(alongside(keep_up(services)))
        yield


AREA = Area(
    [drafts.router, routes.router, runs.router, templates.router],
    _running,
    {f"{drafts.router.prefix}/import": drafts.MOST_FILE_BYTES * 3 // 2},  # as base64
)
