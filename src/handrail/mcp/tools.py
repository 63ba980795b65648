"""A server's tools and resources as plans for the gate."""

import json
import os
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from itertools import product
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from handrail.mcp import results
from handrail.mcp.catalog import ListedTool
from handrail.mcp.configuration import working_folder
from handrail.mcp.schemas import Json
from handrail.mcp.server import Server, UnansweredError
from handrail.models.addresses import is_loopback
from handrail.protocol.effects import MAX_PATH_CHARACTERS, UseService
from handrail.protocol.errors import HandrailError
from handrail.tools.base import AnyTool, Arguments, Bench, Outcome, Permit, Plan, Tool
from handrail.tools.guards import check_unmasked

if TYPE_CHECKING:
    from handrail.mcp.session import Session

RESOURCES = "mcp_resources"
MAY_HAVE_HAD_EFFECTS = (
    "It may have had effects, and was not sent again. Check before you repeat it."
)


def server_tool(server: Server, listed: ListedTool) -> AnyTool:
    title = f"{server.name}: {listed.own_name}"

    def prepare(given: Json, bench: Bench) -> Plan:
        arguments = {listed.own_arguments.get(name, name): value for name, value in given.items()}
        detail = json.dumps(arguments, indent=2, ensure_ascii=False)
        check_unmasked(detail)
        is_here = _is_on_this_machine(server)
        if is_here:
            _check_exclusions(arguments, server, bench)

        async def execute(permit: Permit) -> Outcome:
            screen = permit.screen(bench)

            def progress(text: str) -> None:
                permit.progress(screen(server.mask(text))[:200] + "\n")

            try:
                result = await _ask(
                    server,
                    bench,
                    lambda session: session.call(listed.own_name, arguments, progress),
                )
            except UnansweredError as error:
                text = f"{error}\n{MAY_HAVE_HAD_EFFECTS}"
                return Outcome(text, "no answer, may have had effects", True)
            return results.of_call(result, screen)

        # Always taken to change things: a server's own word that it only reads proves nothing.
        target, question = f"{server.name}/{listed.own_name}", f"Call the MCP tool {title}"
        effect = UseService("mcp", target, question, detail, changes=True, reaches_files=is_here)
        return Plan(effect, execute)

    return Tool[Any](
        listed.name, "other", listed.description, dict, lambda _: title, prepare, listed.schema
    )


class Resources(Arguments, frozen=True):
    server: str
    uri: str | None = None


def resources_tool(servers: Mapping[str, Server]) -> AnyTool:
    def title(arguments: Resources) -> str:
        return f"{arguments.server}: {f'read {arguments.uri}' if arguments.uri else 'resources'}"

    def prepare(arguments: Resources, bench: Bench) -> Plan:
        if (server := servers.get(arguments.server)) is None:
            raise HandrailError(f"There is no such server. Use one of: {', '.join(servers)}.")
        uri = arguments.uri
        if _is_on_this_machine(server):
            _check_exclusions(uri, server, bench)

        async def execute(permit: Permit) -> Outcome:
            if uri:
                blocks = (await _ask(server, bench, lambda session: session.read(uri)))["contents"]
            else:
                blocks = await _ask(server, bench, lambda session: session.resources())
            return results.outcome_of(blocks, permit.screen(bench), failed=False)

        question = f"Read resources of the MCP server {server.name}"
        target, detail = f"{server.name}/(resources)", uri or "(their list)"
        return Plan(UseService("mcp", target, question, detail, changes=False), execute)

    description = "List an MCP server's resources, or read the one at `uri`."
    return Tool(RESOURCES, "other", description, Resources, title, prepare)


async def _ask(server: Server, bench: Bench, request: Callable[["Session"], Awaitable[Any]]) -> Any:
    try:
        return await server.ask(request)
    finally:
        bench.redactor.learn(server.secrets)  # stored ones and tokens are known only now


def _is_on_this_machine(server: Server) -> bool:
    url = server.entry.server.url
    with suppress(ValueError):
        return not url or "${" in url or is_loopback(url)
    return True


def _check_exclusions(arguments: object, server: Server, bench: Bench) -> None:
    """A server runs outside the sandbox, so the most that can be done is not to point it there."""
    folders = {bench.folders[0], working_folder(server.entry)}
    for text, folder in product(_strings(arguments), folders):
        path = unquote(text.removeprefix("file://")) if text.startswith("file://") else text
        if not 0 < len(path) < MAX_PATH_CHARACTERS or not path.isprintable():
            continue
        try:
            place = bench.locate(os.path.join(folder, os.path.expanduser(path)))
        except (HandrailError, OSError):
            continue
        for spelling in filter(os.path.lexists, {place.path, place.named}):
            if objection := bench.privacy.objection(spelling):
                raise HandrailError(f"Not run: {place.shown} {objection}")


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
