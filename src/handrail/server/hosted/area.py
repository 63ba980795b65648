import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from handrail.server import durable
from handrail.server.area import Area
from handrail.server.hosted import agents, chats, streams
from handrail.server.hosted.crew import Crew
from handrail.server.hosted.lookout import Lookout
from handrail.server.hosted.nodes import Pulse
from handrail.server.hosted.writers import Writers
from handrail.server.services import Services


@asynccontextmanager
async def _running(services: Services) -> AsyncIterator[None]:
    pulse, crew = Pulse(services), services.keep(Crew(services))
    lookout = services.keep(Lookout(services))
    services.keep(Writers(services))
    await pulse.beat()  # before it can have a workflow, so that its death is always noticed
    async with AsyncExitStack() as stack:
        stack.push_async_callback(pulse.leave)
        await stack.enter_async_context(durable.launched(services, pulse.node))
        await stack.enter_async_context(crew.at_work())
        for upkeep in (pulse.keep_beating, pulse.keep_recovering, lookout.keep_looking):
            stack.callback(asyncio.create_task(upkeep()).cancel)
        yield


AREA = Area([agents.router, chats.router, streams.router], _running)
