"""A few of the servers' tools are offered at once, and many when the agent looks for them."""

import json
from typing import Any

import msgspec
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.mcp import results
from handrail.mcp.catalog import Catalog, ListedTool
from handrail.mcp.offer import DIRECT_BYTES, DIRECT_TOOLS, search_tools
from handrail.mcp.schemas import Json
from handrail.mcp.tools import MAY_HAVE_HAD_EFFECTS
from handrail.protocol.effects import UseService
from handrail.protocol.errors import HandrailError
from handrail.server.abilities.integrations.connection import Connection, UnansweredError
from handrail.server.abilities.kit import Ability, plain_tool
from handrail.server.abilities.tables import Integration
from handrail.server.hosted.turn import Turn
from handrail.tools.base import AnyTool, Arguments, Bench, Outcome, Permit, Plan, Tool
from handrail.tools.guards import check_unmasked

CALL_SECONDS = 120


class FindTools(Arguments, frozen=True):
    query: str


def catalog_of(row: Integration) -> Catalog:
    return msgspec.json.decode(row.catalog, type=Catalog)


async def integrations(turn: Turn, db: AsyncSession) -> Ability:
    if turn.read_only:  # a server's own word that a tool only reads proves nothing
        return Ability()
    query = select(Integration).filter_by(agent_id=turn.agent.id).order_by(Integration.name)
    servers = [_Server(turn, row) for row in await db.scalars(query)]
    listed = [tool for server in servers for tool in server.catalog.tools]
    tools = [server.tool(tool) for server in servers for tool in server.catalog.tools]
    if len(listed) <= DIRECT_TOOLS and len(msgspec.json.encode(listed)) <= DIRECT_BYTES:
        return Ability(tools, on_demand=[results.MORE])

    async def find(arguments: FindTools) -> Outcome:
        exact = [tool.name for tool in listed if tool.name in arguments.query.split()]
        lines, best = ([], exact) if exact else search_tools(listed, [arguments.query])
        ending = (
            f"You can now call: {', '.join(best)}." if best else "Give a tool's name to load it."
        )
        text = "\n".join([*lines, ending]) if lines or best else "No tool matches. Try other words."
        return Outcome(text, loaded=tuple(best))

    names = ", ".join(server.name for server in servers)
    description = f"Find and load tools, by words or by name, of these integrations: {names}."
    finder = plain_tool(
        "find_tools", "search", description, FindTools, lambda a: f"Find tools: {a.query}", find
    )
    return Ability([finder], on_demand=[results.MORE, *tools])


class _Server:
    def __init__(self, turn: Turn, row: Integration) -> None:
        self._turn, self._row = turn, row
        self.name, self.catalog = row.name, catalog_of(row)
        self._connection = Connection.to(turn.services, row, turn.redactor)
        turn.closing.push_async_callback(self._connection.close)

    def tool(self, listed: ListedTool) -> AnyTool:
        title = f"{self.name}: {listed.own_name}"

        def prepare(given: Json, bench: Bench) -> Plan:
            arguments = {listed.own_arguments.get(key, key): value for key, value in given.items()}
            check_unmasked(detail := json.dumps(arguments, ensure_ascii=False))
            effect = UseService("mcp", title, title, detail, changes=True)
            return Plan(effect, lambda permit: self._call(listed.own_name, arguments, permit))

        return Tool[Any](
            listed.name, "other", listed.description, dict, lambda _: title, prepare, listed.schema
        )

    async def _call(self, name: str, arguments: Json, permit: Permit) -> Outcome:
        row, mask = self._row, self._turn.redactor.mask
        unchanged = select(Integration.id).filter_by(id=row.id, sealed_headers=row.sealed_headers)
        async with self._turn.services.db.session() as db:
            if not await db.scalar(unchanged):
                raise HandrailError(
                    "Not run: an admin has just changed or removed this integration."
                )

        def progress(text: str) -> None:
            permit.progress(mask(text)[:200] + "\n")

        try:
            result = await self._connection.ask(
                lambda session: session.call(name, arguments, progress), CALL_SECONDS
            )
        except UnansweredError as error:
            text = f"{error}\n{MAY_HAVE_HAD_EFFECTS}"
            return Outcome(text, "no answer, may have had effects", failed=True)
        return results.of_call(result, mask)
