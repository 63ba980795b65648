"""Carries the MCP SDK's requests over the server's guarded session."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
import httpx2
from mcp.client.streamable_http import streamable_http_client
from yarl import URL

from handrail.server.outgoing import why_unreachable

MAX_REPLY_BYTES = 8 * 2**20
_TIMEOUT = aiohttp.ClientTimeout(connect=15)  # each call has a limit of its own
_DECODED = (b"content-encoding", b"content-length", b"transfer-encoding")


class GuardedHttp(httpx2.AsyncBaseTransport):
    def __init__(
        self, session: aiohttp.ClientSession, url: str, headers: Mapping[str, str]
    ) -> None:
        self._session, self._url, self._headers = session, url, headers
        self.clue = ""  # about the latest failure, which the SDK would blur

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        client = httpx2.AsyncClient(transport=self, headers=self._headers, trust_env=False)
        async with (
            client,
            streamable_http_client(
                self._url, http_client=client, max_sse_event_size=MAX_REPLY_BYTES
            ) as streams,
        ):
            yield streams

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        """The headers go to the saved address and to no other: not even a redirect's."""
        if request.url != httpx2.URL(self._url):
            raise httpx2.ConnectError("redirected", request=request)
        try:
            response = await self._session.request(
                request.method,
                URL(str(request.url), encoded=True),
                headers=[(k, v) for k, v in request.headers.items() if k != "accept-encoding"],
                data=await request.aread() or None,
                allow_redirects=False,
                timeout=_TIMEOUT,
            )
        except (aiohttp.ClientError, TimeoutError) as error:
            self.clue = f"It cannot be reached: {why_unreachable(error)}."
            raise httpx2.ConnectError(self.clue, request=request) from None
        if request.method == "POST":
            self.clue = _about(response.status)
        headers = [(k, v) for k, v in response.raw_headers if k.lower() not in _DECODED]
        return httpx2.Response(response.status, headers=headers, stream=_Body(response, self))


class _Body(httpx2.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse, transport: GuardedHttp) -> None:
        self._response, self._transport = response, transport

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        try:
            async for chunk in self._response.content.iter_any():
                if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                    self._transport.clue = f"Its reply is over {MAX_REPLY_BYTES >> 20} MiB."
                    raise httpx2.ReadError(self._transport.clue)
                yield chunk
        except aiohttp.ClientError:
            raise httpx2.ReadError("Its reply broke off") from None

    async def aclose(self) -> None:
        self._response.release()


def _about(status: int) -> str:
    if status < 300:
        return ""
    if status < 400:
        return "It redirects to another address, which is not followed. Save that address instead."
    if status in (401, 403):
        return f"It answered HTTP {status}. Check the token in its headers."
    return f"It answered HTTP {status}. Check that the address is that of MCP's Streamable HTTP."
