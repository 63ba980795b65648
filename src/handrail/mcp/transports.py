"""The way to one server, and what can be learned on it about a failure."""

import asyncio
import os
import shutil
import threading
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.oauth import UserAuth
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from handrail.host.credentials import Credentials
from handrail.mcp.bounds import MAX_MESSAGE_BYTES, bound_body, bounded_encoding
from handrail.mcp.configuration import inherited
from handrail.mcp.oauth import auth_for
from handrail.models.addresses import proxy_for
from handrail.models.endpoint import named_authorities
from handrail.models.trust import tls_context
from handrail.protocol.errors import UsageError
from handrail.protocol.settings import McpServer

_KEPT_BYTES = 2**14
_LAST_WORDS_SECONDS = 0.5
_CONNECT_SECONDS = 20


class Stdio:
    def __init__(
        self,
        server: McpServer,
        env: Mapping[str, str],
        mark: dict[str, str],
        on_excess: Callable[[], None],
    ) -> None:
        self._on_excess = on_excess
        self._server, self._env = server, inherited(env) | server.env | mark
        self._stderr = b""
        self._reader: threading.Thread | None = None

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        server = self._server
        parameters = StdioServerParameters(
            command=self._program(),
            args=list(server.args),
            env=self._env,
            cwd=server.cwd,
            encoding=bounded_encoding(self._on_excess),
        )
        reading, writing = os.pipe()
        self._reader = threading.Thread(target=self._drain, args=(reading,), daemon=True)
        self._reader.start()
        with open(writing, "w") as stderr:
            async with stdio_client(parameters, stderr) as streams:
                stderr.close()
                yield streams

    async def clue(self) -> str:
        if self._reader:
            await asyncio.to_thread(self._reader.join, _LAST_WORDS_SECONDS)
        lines = self._stderr.decode(errors="replace").strip().split("\n")
        whole = lines[len(self._stderr) == _KEPT_BYTES :]  # half a key would not be masked
        return "\n".join(["It printed:", *whole[-5:]]) if any(whole) else ""

    def _program(self) -> str:
        command = self._server.command or ""
        if os.path.dirname(command):
            command = os.path.join(self._server.cwd or "", command)
        if program := shutil.which(command, path=self._env["PATH"]):
            return program
        advice = "Put its arguments in args." if " " in command else "Install it, or give its path."
        raise UsageError(f"The program {command} was not found. {advice}")

    def _drain(self, descriptor: int) -> None:
        with open(descriptor, "rb", buffering=0) as pipe:
            while data := pipe.read(2**16):
                self._stderr = (self._stderr + data)[-_KEPT_BYTES:]


class Http:
    def __init__(
        self,
        server: McpServer,
        env: Mapping[str, str],
        credentials: Credentials,
        on_token: Callable[[str], None],
        on_excess: Callable[[], None],
    ) -> None:
        self._server, self._url, self._credentials = server, server.url or "", credentials
        self._proxy = proxy_for(self._url, None, env)
        self._tls = tls_context(*named_authorities(env))
        self._on_token, self._on_excess = on_token, on_excess
        self._status = 200

    async def auth(self, may_store: bool = False) -> UserAuth:
        return await asyncio.to_thread(
            auth_for, self._server, self._credentials, self._client, may_store
        )

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        headers = self._server.headers
        auth = None if "authorization" in map(str.lower, headers) else await self.auth()

        def new_client(*_: object, **__: object) -> httpx2.AsyncClient:
            timeout = httpx2.Timeout(_CONNECT_SECONDS, read=None)  # each request has its own limit
            hooks = {"response": [self._note]}
            return self._client(headers=headers, auth=auth, timeout=timeout, event_hooks=hooks)

        if self._server.sse:
            async with sse_client(
                self._url, httpx_client_factory=new_client, max_sse_event_size=MAX_MESSAGE_BYTES
            ) as streams:
                yield streams
            return
        async with (
            new_client() as client,
            streamable_http_client(
                self._url,
                http_client=client,
                max_sse_event_size=MAX_MESSAGE_BYTES,
                keep_open_on_network_error=True,
            ) as streams,
        ):
            yield streams

    async def clue(self) -> str:
        if self._status < 400:
            return ""
        if self._status in (401, 403):
            return f"It answered HTTP {self._status}. Check the token in its headers."
        advice = "Check its url. A server with the older HTTP+SSE transport needs sse = true."
        return f"It answered HTTP {self._status}. {advice * (self._status in (404, 405))}".strip()

    def _client(self, **options: Any) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(trust_env=False, proxy=self._proxy, verify=self._tls, **options)

    async def _note(self, response: httpx2.Response) -> None:
        bound_body(response, self._on_excess)
        if token := response.request.headers.get("authorization"):
            self._on_token(token.rpartition(" ")[2])
        if response.request.method == "POST":
            self._status = response.status_code
