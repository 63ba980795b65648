"""Workflows as the tools of an MCP server, for the length of one request."""

import json
import logging
from contextlib import aclosing
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError
from sqlalchemy import Select, select
from starlette.types import Receive, Scope, Send

from handrail import __version__
from handrail.protocol.errors import HandrailError
from handrail.server.webhooks.calling import Calling
from handrail.server.workflows.following import RESTARTING, follow
from handrail.server.workflows.tables import Workflow
from handrail.server.workflows.values import Call

_PAGE = 200
_INPUT = {
    "type": "object",
    "properties": {
        "user_prompt": {"type": "string", "description": "The request, in words."},
        "system_prompt": {"type": "string"},
        "session_id": {"type": "string"},
        "variables": {"type": "object", "description": "Further input, if the workflow reads any."},
    },
    "additionalProperties": False,
}
_Context = ServerRequestContext[Any, Any]

logging.getLogger("mcp").setLevel(logging.CRITICAL + 1)  # it would log what callers send


async def serve(calling: Calling, scope: Scope, receive: Receive, send: Send) -> None:
    tools = _Tools(calling)
    server: Server[Any] = Server(
        "handrail",
        version=__version__,
        get_tool_input_schema=lambda _: _INPUT,
        on_list_tools=tools.list,
        on_call_tool=tools.call,
    )
    manager = StreamableHTTPSessionManager(server, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)


class _Tools:
    def __init__(self, calling: Calling) -> None:
        self._calling, self._services = calling, calling.services

    @property
    def _offered(self) -> Select[Workflow]:
        return select(Workflow).filter_by(org_id=self._calling.actor.org_id, is_tool=True)

    async def list(
        self, _: _Context, params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        cursor = (params.cursor if params else None) or ""
        if not cursor.isprintable():
            raise MCPError(types.INVALID_PARAMS, "That is no cursor. List from the start.")
        query = self._offered.where(Workflow.webhook_path > cursor)
        async with self._services.db.session() as db:
            rows = (await db.scalars(query.order_by(Workflow.webhook_path).limit(_PAGE))).all()
        tools = [
            types.Tool(
                name=str(row.webhook_path),
                title=row.name,
                description=row.description or row.name,
                input_schema=_INPUT,
            )
            for row in rows
        ]
        following = tools[-1].name if len(tools) == _PAGE else None
        return types.ListToolsResult(tools=tools, next_cursor=following)

    async def call(
        self, context: _Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        async with self._services.db.session() as db:
            named = self._offered.filter_by(webhook_path=params.name)
            workflow = await db.scalar(named) if params.name.isprintable() else None
        if workflow is None:
            raise MCPError(types.INVALID_PARAMS, "There is no such tool. List the tools again.")
        try:
            output = await self._run(context, workflow, Call.model_validate(params.arguments or {}))
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            return _failure(f"{place!a:.100}: {first['msg']}. See the tool's input schema.")
        except HandrailError as error:
            return _failure(str(error))
        text = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
        structured = output if isinstance(output, dict) else None
        return types.CallToolResult(
            content=[types.TextContent(text=text)], structured_content=structured
        )

    async def _run(self, context: _Context, workflow: Workflow, call: Call) -> Any:
        run_id, begun = await self._calling.start(workflow, call), 0
        async with aclosing(follow(self._services, run_id, self._calling.actor)) as events:
            async for event in events:
                match event:
                    case ("node_start", data):
                        begun += 1
                        await context.session.report_progress(begun, message=data["nodeId"])
                    case ("result", {"status": "success"} as data):
                        return data.get("output")
                    case ("error", data):
                        raise HandrailError(data["message"])
        raise HandrailError(RESTARTING)


def _failure(text: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
