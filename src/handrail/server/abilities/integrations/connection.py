"""A session with one MCP server, opened at the first request and kept for the next."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from handrail.mcp.server import load_sdk
from handrail.policy.redaction import Redactor
from handrail.protocol.errors import HandrailError
from handrail.server.abilities.tables import Integration
from handrail.server.destinations import secrets_in
from handrail.server.services import Services

if TYPE_CHECKING:
    from handrail.mcp.session import Session, Transport

CONNECT_SECONDS = 20
_GOODBYE_SECONDS = 2
T = TypeVar("T")


class UnansweredError(HandrailError):
    """The request may have reached the server."""


class Connection:
    def __init__(
        self, services: Services, url: str, headers: dict[str, str], redactor: Redactor
    ) -> None:
        self._services, self._url, self._headers, self._redactor = services, url, headers, redactor
        redactor.learn(secrets_in(url, headers))
        self._session: Session | None = None
        self._holder: asyncio.Task[None] | None = None
        self._is_done = asyncio.Event()

    @classmethod
    def to(cls, services: Services, row: Integration, redactor: Redactor) -> "Connection":
        return cls(services, row.url, json.loads(services.vault.open(row.sealed_headers)), redactor)

    async def ask(self, request: Callable[["Session"], Awaitable[T]], seconds: float) -> T:
        """The request is never sent twice."""
        await load_sdk()
        from handrail.mcp.session import in_words, is_answer, root_cause
        from handrail.server.abilities.integrations.transport import GuardedHttp

        was_sent = False
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                if not (session := await self._still_known()):
                    self._http = GuardedHttp(self._services.outgoing, self._url, self._headers)
                    session = await self._open(self._http)
            was_sent = True
            async with asyncio.timeout(seconds):
                return await request(session)
        except Exception as error:
            cause, waited = root_cause(error), seconds if was_sent else CONNECT_SECONDS
            text = self._http.clue or in_words(cause, waited).partition(" If it needs longer")[0]
            is_unknown = was_sent and not (is_answer(cause) and not self._http.clue)
            kind = UnansweredError if is_unknown else HandrailError
            raise kind(self._redactor.mask(text)[:1000]) from None

    async def close(self) -> None:
        if holder := self._holder:
            self._is_done.set()
            await asyncio.wait([holder], timeout=_GOODBYE_SECONDS if self._session else 0)
            holder.cancel()
            await asyncio.gather(holder, return_exceptions=True)
        self._holder = self._session = None

    async def _still_known(self) -> "Session | None":
        """The server may have restarted since the last request."""
        try:
            if self._session:
                await self._session.probe()
        except Exception:
            return None
        return self._session

    async def _open(self, transport: "Transport") -> "Session":
        from handrail.mcp.session import opened

        await self.close()
        self._is_done = asyncio.Event()
        ready: asyncio.Future[Session] = asyncio.get_running_loop().create_future()

        async def hold() -> None:  # the SDK must be left by the task that entered it
            async with opened(transport, lambda: None) as session:
                ready.set_result(session)
                await self._is_done.wait()

        self._holder = asyncio.create_task(hold())
        either: list[asyncio.Future[Any]] = [ready, self._holder]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not ready.done():
            await self._holder
        self._session = ready.result()
        return self._session
