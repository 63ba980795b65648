"""Calls a tool of an MCP server, and gives its result as text."""

from typing import Any, Literal

from sqlalchemy.ext.asyncio import AsyncSession

from handrail.mcp.results import blocks_of, content_of
from handrail.protocol.errors import HandrailError
from handrail.server.abilities.integrations.connection import Connection, UnansweredError
from handrail.server.shapes import Line
from handrail.server.workflows.escaping import for_json
from handrail.server.workflows.nodes.base import Template
from handrail.server.workflows.nodes.outside import OutsideNode, address, without_secrets
from handrail.server.workflows.step import UNKNOWN, Step


class McpNode(OutsideNode):
    type: Literal["mcp_tool"]
    tool: Line = ""
    arguments: Template = "{}"

    @property
    def has_effect(self) -> bool:
        return True  # a server's own word that a tool only reads proves nothing

    def templates(self) -> dict[str, str]:
        return {"arguments": self.arguments}

    async def check(self, db: AsyncSession, org_id: str) -> None:
        if "{" in self.url:
            raise HandrailError("url: It cannot be a template. Give the MCP server's address.")
        address(self.url)
        for_json(self.arguments)
        if not self.tool.strip():
            raise HandrailError("It names no tool. Enter one that the MCP server lists.")
        await super().check(db, org_id)

    async def run(self, step: Step) -> Any:
        arguments = await step.render_json(self.arguments.strip() or "{}")
        if not isinstance(arguments, dict):
            example = '{"query": "{{ input }}"}'
            raise HandrailError(f"Its arguments are not a JSON object. Write one, as in {example}")
        headers = await self.secret_headers(step, url := address(self.url))
        connection = Connection(step.services, str(url), headers, step.redactor)
        try:
            result = await connection.ask(
                lambda session: session.call(self.tool.strip(), arguments, lambda _: None),
                self.timeout_seconds,
            )
        except HandrailError as error:
            ending = f" {UNKNOWN}" * isinstance(error, UnansweredError)
            raise HandrailError(f"The MCP server at {url.origin()}: {error}{ending}") from None
        finally:
            await connection.close()
        text = await without_secrets(step, content_of(blocks_of(result))[0])
        if result.get("isError"):
            raise HandrailError(f"The tool {self.tool} failed: {text}")
        return text
