"""An organization's MCP server. It keeps no session, so any node can answer any request."""

import asyncio
import importlib

from fastapi import APIRouter, Response
from starlette.types import Receive, Scope, Send

from handrail.server.access import Member
from handrail.server.services import Shared
from handrail.server.webhooks.calling import Calling

router = APIRouter(tags=["workflows"])


class _Exchange(Response):
    def __init__(self, calling: Calling) -> None:
        super().__init__()
        self._calling = calling

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The SDK takes a second to import, which neither the start nor other requests wait for.
        await asyncio.to_thread(importlib.import_module, f"{__package__}.mcp_tools")
        from handrail.server.webhooks.mcp_tools import serve

        async with self._calling:
            await serve(self._calling, scope, receive, send)


@router.post("/api/orgs/{org}/mcp", response_class=Response)
async def speak_mcp(actor: Member, services: Shared) -> Response:
    """MCP's Streamable HTTP. The tools are the workflows whose trigger offers them as one."""
    return _Exchange(Calling(services, actor, "mcp"))
