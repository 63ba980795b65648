"""A run's events, as server-sent events."""

import json
import time
from collections.abc import AsyncIterator
from contextlib import aclosing

from handrail.server.access import Actor
from handrail.server.hosted.streams import COMMENT_SECONDS
from handrail.server.services import Services
from handrail.server.workflows.following import follow


async def frames(services: Services, actor: Actor, run_id: str) -> AsyncIterator[bytes]:
    commented = time.monotonic()
    async with aclosing(follow(services, run_id, actor)) as events:
        async for event in events:
            if event:
                # In ASCII, since some clients also end a line at U+2028 or U+0085.
                yield f"event: {event.name}\ndata: {json.dumps(event.data)}\n\n".encode()
            elif time.monotonic() - commented >= COMMENT_SECONDS:
                commented = time.monotonic()
                yield b":\n\n"
