"""What one agent is offered of the servers: a few tools at once, the others when it looks."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from handrail.agent.journal import Journal
from handrail.mcp import results
from handrail.mcp.catalog import Catalog, ListedTool
from handrail.mcp.configuration import Entry
from handrail.mcp.pool import Pool
from handrail.mcp.server import Server, load_sdk
from handrail.mcp.tools import RESOURCES, resources_tool, server_tool
from handrail.protocol.errors import HandrailError
from handrail.tools.base import AnyTool

DIRECT_TOOLS = 20
DIRECT_BYTES = 12_000
WAIT_SECONDS = 5  # for a server's first start, before the chat goes on without it
RETRY_SECONDS = 0.5  # for one that has failed before
SEARCH_SECONDS = 30
LOADED_BY_A_SEARCH = 5
_MOST_FOUND = 150
_LINE_CHARACTERS = 120


class Offer:
    def __init__(
        self, pool: Pool, entries: Sequence[Entry], journal: Journal, is_read_only: bool
    ) -> None:
        self._pool, self._entries, self._journal = pool, entries, journal
        self._is_read_only = is_read_only  # then no tool can be called, so none is offered
        self._servers: dict[str, Server] = {}

    async def ready(self) -> tuple[list[str], str]:
        """The tools to offer from the start, and a hint about the others."""
        servers = self._pool.servers(self._entries, lambda: self._journal.task_is_open)
        self._servers = {server.name: server for server in servers}
        if self._is_read_only:
            names = [s.name for s in servers if s.catalog is None or s.catalog.has_resources]
            return [], f"{RESOURCES} (of {', '.join(names)})" if names else ""
        unknown = [server for server in servers if not self._pool.is_known(server)]
        awaited = [s for s in unknown if not (s.catalog or s.is_starting)]
        waits = [_start_of(s, RETRY_SECONDS if s.problem else WAIT_SECONDS) for s in awaited]
        for server in unknown:
            server.start()
        await asyncio.gather(*waits)
        for server in servers:
            self._tell_of(server)
        direct = _direct(servers)
        hints = [RESOURCES] * any(_catalog(server).has_resources for server in servers)
        if others := [server.name for server in servers if server not in direct]:
            hints.append(f"or, to find MCP tools, search words or a server: {', '.join(others)}")
        return [tool.name for server in direct for tool in _catalog(server).tools], ", ".join(hints)

    def find(self, name: str) -> AnyTool | None:
        if name == results.MORE.name:
            return results.MORE
        if name == RESOURCES:
            return resources_tool(self._servers)
        found = ((server, tool) for server, tool in self._tools() if tool.name == name)
        return next((server_tool(*pair) for pair in found), None)

    async def search(self, queries: Sequence[str]) -> tuple[str, list[str]]:
        """What to tell the model, and the tools to load if there are only a few."""
        if self._is_read_only:
            return "This task is read-only, so it cannot use the tools of MCP servers.", []
        named = [self._servers[query] for query in queries if query in self._servers]
        searched = named or list(self._servers.values())
        lines = [line for line in await asyncio.gather(*map(_refreshed, searched)) if line]
        tools = [tool for server, tool in self._tools() if server in searched]
        found, best = search_tools(tools, [q for q in queries if q not in self._servers])
        lines += [f"{s.name} says: {text}" for s in named if (text := _catalog(s).instructions)]
        lines += found
        servers = ", ".join(self._servers)
        lines.append(
            "Load those that you need by name."
            if found
            else f"No MCP tool matches. A server's name lists its tools: {servers}."
        )
        for server in searched:
            self._tell_of(server)
        return "\n".join(lines), best

    def _tools(self) -> list[tuple[Server, ListedTool]]:
        return [(s, tool) for s in self._servers.values() for tool in _catalog(s).tools]

    def _tell_of(self, server: Server) -> None:
        texts = _catalog(server).left_out[:10]
        if server.is_starting and server.catalog is None:
            texts.append("It has not answered yet, so the task goes on without it.")
        elif server.problem and not server.is_starting:
            texts.append(server.problem)
        for text in texts:
            told = (self._journal.top.chat, f"MCP server {server.name}: {text}")
            if told not in self._pool.told:
                self._pool.told.add(told)
                self._journal.top.notice(told[1], "warning")


def search_tools(
    tools: Sequence[ListedTool], queries: Sequence[str]
) -> tuple[list[str], list[str]]:
    """A line for each that matches, and the names of the best if they are only a few."""
    words = {word for query in queries for word in _words(query)} - {"mcp"}
    found = [(score, tool) for tool in tools if (score := _score(tool, words)) or not words]
    found.sort(key=lambda pair: -pair[0])
    best = [tool.name for score, tool in found if score == found[0][0]]
    lines = [_line(tool) for _, tool in found[:_MOST_FOUND]]
    if len(found) > _MOST_FOUND:
        lines.append(f"[{len(found) - _MOST_FOUND} more: use other words]")
    return lines, best if len(best) <= LOADED_BY_A_SEARCH else []


async def _start_of(server: Server, seconds: float) -> None:
    await load_sdk()
    with suppress(TimeoutError):
        await asyncio.wait_for(server.settled(), seconds)


async def _refreshed(server: Server) -> str:
    try:
        await asyncio.wait_for(server.refresh(), SEARCH_SECONDS)
    except TimeoutError:
        return f"The MCP server {server.name} has not answered yet."
    except HandrailError as error:
        return str(error)
    return ""


def _catalog(server: Server) -> Catalog:
    return server.catalog or Catalog()


def _direct(servers: Sequence[Server]) -> list[Server]:
    """Whole servers, the smallest first, as far as every request can afford them."""
    sizes = {server: len(msgspec.json.encode(_catalog(server).tools)) for server in servers}
    chosen, tools, size = [], 0, 0
    for server in sorted(servers, key=sizes.__getitem__):
        tools, size = tools + len(_catalog(server).tools), size + sizes[server]
        if server.catalog and tools <= DIRECT_TOOLS and size <= DIRECT_BYTES:
            chosen.append(server)
    return chosen


def _words(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return [word.removesuffix("s") for word in re.findall(r"[^\W_]+", spaced.casefold())]


def _score(tool: ListedTool, words: set[str]) -> int:
    in_name = words.intersection(_words(f"{tool.name} {tool.own_name}"))
    return 2 * len(in_name) + len((words - in_name).intersection(_words(tool.description)))


def _line(tool: ListedTool) -> str:
    return f"{tool.name}: {' '.join(tool.description.split())[:_LINE_CHARACTERS]}"
