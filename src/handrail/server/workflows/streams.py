"""A run's events, as server-sent events."""

import time
from collections.abc import AsyncIterator
from contextlib import aclosing

import msgspec

from handrail.server.access import Actor
from handrail.server.hosted.streams import EventStream
from handrail.server.services import Services
from handrail.server.workflows.following import follow

_COMMENT_SECONDS = 3  # proxies close a silent connection


def run_stream(services: Services, actor: Actor, run_id: str) -> EventStream:
    return EventStream(frames(services, actor, run_id), headers={"X-Accel-Buffering": "no"})


async def frames(services: Services, actor: Actor, run_id: str) -> AsyncIterator[bytes]:
    commented = time.monotonic()
    async with aclosing(follow(services, run_id, actor)) as events:
        async for event in events:
            if event:
                data = msgspec.json.encode(event.data)
                yield b"event: %s\ndata: %s\n\n" % (event.name.encode(), data)
            elif time.monotonic() - commented >= _COMMENT_SECONDS:
                commented = time.monotonic()
                yield b":\n\n"
