"""One connection, through the SDK. What it returns is plain JSON, as the server sent it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Any, Protocol

import mcp_types as types
import msgspec
from mcp import Client
from mcp.client.oauth import AuthorizationRequiredError
from mcp.shared.exceptions import MCPError, RequestTimeoutError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel, ValidationError

import handrail
from handrail.mcp.catalog import MAX_DESCRIPTION_CHARACTERS, Catalog, ListedPrompt, listed_tools
from handrail.mcp.schemas import Json

MAX_PAGES = 100
MAX_LISTED = 2000
MAX_BLOCKS = 10_000
_AS_SENT = "handrail/tools"
_CHANGES = (types.ToolListChangedNotification, types.PromptListChangedNotification)

for _name in ("mcp", "client"):  # the SDK would log what servers send, unredacted
    logging.getLogger(_name).setLevel(logging.CRITICAL + 1)


class Transport(Protocol):
    def streams(self) -> AbstractAsyncContextManager[Any]: ...


class Session:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._is_modern = client.protocol_version in MODERN_PROTOCOL_VERSIONS

    async def follow_changes(self, on_change: Callable[[], None]) -> None:
        """Older servers tell of changes unasked."""
        if self._is_modern:
            with suppress(Exception):  # a search lists afresh anyway
                async with self._client.listen(
                    tools_list_changed=True, prompts_list_changed=True
                ) as changes:
                    async for _ in changes:
                        on_change()

    async def probe(self) -> None:
        """Raises unless the server still knows this session."""
        session = self._client.session
        try:
            if self._is_modern:
                await session.send_discover(self._client.protocol_version)
            else:
                await session.send_ping()
        except MCPError as error:
            if type(error) is not MCPError or error.code != types.METHOD_NOT_FOUND:
                raise

    async def catalog(self, name: str, mask: Callable[[str], str]) -> Catalog:
        client, offers = self._client, self._client.server_capabilities
        raw = await _all(client.list_tools, lambda p: p["_meta"][_AS_SENT]) if offers.tools else []
        tools, left_out = await asyncio.to_thread(listed_tools, name, raw[:MAX_LISTED], mask)
        if len(raw) > MAX_LISTED:
            left_out.append(f"The tools after the first {MAX_LISTED:,} are left out.")
        prompts = []
        try:
            if offers.prompts:
                prompts = await _all(client.list_prompts, lambda page: page["prompts"])
        except (MCPError, ValidationError):
            left_out.append("Its prompts are left out: it could not list them.")
        for prompt in prompts:
            prompt["description"] = mask(prompt.get("description", ""))[:200]
        return Catalog(
            tools,
            msgspec.convert(prompts, list[ListedPrompt]),
            offers.resources is not None,
            mask(client.instructions or "")[:MAX_DESCRIPTION_CHARACTERS],
            left_out,
        )

    async def call(self, tool: str, arguments: Json, on_progress: Callable[[str], None]) -> Json:
        async def progress(progress: float, total: float | None, message: str | None) -> None:
            on_progress(message or f"{progress:g}" + (f" of {total:g}" if total else ""))

        return _json(await self._client.call_tool(tool, arguments, progress_callback=progress))

    async def resources(self) -> list[Json]:
        client = self._client
        found = await _all(client.list_resources, lambda page: page["resources"])
        with suppress(MCPError):  # many servers have no templates, and say so with an error
            found += await _all(client.list_resource_templates, lambda p: p["resourceTemplates"])
        return found

    async def read(self, uri: str) -> Json:
        return _json(await self._client.read_resource(uri))

    async def prompt(self, name: str, arguments: dict[str, str]) -> Json:
        return _json(await self._client.get_prompt(name, arguments))


@asynccontextmanager
async def opened(transport: Transport, on_change: Callable[[], None]) -> AsyncIterator[Session]:
    async def on_message(message: object) -> None:
        if isinstance(message, _CHANGES):
            on_change()

    async with Client(
        transport.streams(),
        client_info=types.Implementation(name="handrail", version=handrail.__version__),
        message_handler=on_message,
        middleware=[_keep_tools_as_sent, _drop_surplus_blocks],
        validate_tool_results=False,  # it has run by then, and the model can read it as it is
        cache=None,
    ) as client:
        yield Session(client)


def root_cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, MCPError) and error.__cause__:
        return root_cause(error.__cause__)
    return error


def needs_login(cause: BaseException | None) -> bool:
    return isinstance(cause, AuthorizationRequiredError)


def is_answer(cause: BaseException) -> bool:
    """The server itself said no, so the connection is sound."""
    return type(cause) is MCPError or isinstance(cause, ValidationError)


def in_words(cause: BaseException, seconds: float) -> str:
    if isinstance(cause, TimeoutError | RequestTimeoutError):
        return f"It did not answer in {seconds:g} s. If it needs longer, raise its timeout."
    if isinstance(cause, ValidationError):  # its text would quote cut-off pieces of the answer
        return "Its answer is not valid MCP."
    return f"{str(cause).rstrip('.') or type(cause).__name__}."


async def _keep_tools_as_sent(message: Any, call_next: Callable[[Any], Awaitable[Json]]) -> Json:
    """The SDK rejects a whole list for one faulty tool, so it is shown only what it needs."""
    result = await call_next(message)
    tools = result.get("tools") if message.method == "tools/list" else None
    if not isinstance(tools, list):
        return result
    needed = [
        {"name": tool["name"], "inputSchema": tool["inputSchema"] | {"type": "object"}}
        for tool in tools
        if message.context.protocol_version in MODERN_PROTOCOL_VERSIONS  # for their headers
        and isinstance(tool, dict)
        and isinstance(tool.get("name"), str)
        and isinstance(tool.get("inputSchema"), dict)
    ]
    return result | {"tools": needed, "_meta": {_AS_SENT: tools}}


async def _drop_surplus_blocks(message: Any, call_next: Callable[[Any], Awaitable[Json]]) -> Json:
    """As the SDK's objects, short blocks take fifty times their size."""
    result = await call_next(message)
    blocks = result.get("content")
    if not isinstance(blocks, list) or len(blocks) <= MAX_BLOCKS:
        return result
    note = f"[Only {MAX_BLOCKS:,} of {len(blocks):,} parts were kept. Ask the server for less.]"
    return result | {"content": [{"type": "text", "text": note}, *blocks[:MAX_BLOCKS]]}


async def _all(
    page_after: Callable[..., Awaitable[BaseModel]], entries: Callable[[Json], list[Any]]
) -> list[Any]:
    found: list[Any] = []
    cursor = None
    for _ in range(MAX_PAGES):
        page = _json(await page_after(cursor=cursor))
        found += entries(page)
        if len(found) > MAX_LISTED or not (cursor := page.get("nextCursor")):
            break
    return found


def _json(result: BaseModel) -> Json:
    return result.model_dump(mode="json", by_alias=True, exclude_none=True)
