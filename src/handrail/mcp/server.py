"""One server's life: started when it is needed, and again when it has gone."""

import asyncio
import importlib
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from handrail.host.credentials import Credentials
from handrail.host.watchdog import MARK
from handrail.mcp import catalog
from handrail.mcp.configuration import Entry, login_command, resolved
from handrail.mcp.secrets import credential_name, secrets_of, stored_names
from handrail.policy.redaction import Redactor
from handrail.protocol.errors import HandrailError

if TYPE_CHECKING:
    from handrail.mcp.session import Session
    from handrail.mcp.transports import Http, Stdio

T = TypeVar("T")

PROBE_SECONDS = 10
_PROBLEM_CHARACTERS = 1500


class UnansweredError(HandrailError):
    """The request was sent, and nobody knows what became of it."""


async def load_sdk() -> None:
    """A second's work, which other chats should not wait for."""
    await asyncio.to_thread(importlib.import_module, "handrail.mcp.session")


class Server:
    def __init__(self, entry: Entry, credentials: Credentials, mark: str, copy: str | None) -> None:
        self.entry, self.name, self.mark = entry, entry.name, mark
        self.catalog = catalog.load(copy) if copy else None
        self.problem = ""  # why the latest start failed, or was cut off
        self.cause: BaseException | None = None
        self.secrets: set[str] = set()
        self.has_sent_token = False
        self.is_retired = False  # a task that still holds it cannot start it again
        self._credentials, self._copy = credentials, copy
        self._session: Session | None = None
        self._life: asyncio.Task[None] | None = None
        self._settled = asyncio.Event()  # the start has succeeded or failed
        self._changed = asyncio.Event()
        self._turn = asyncio.Lock()
        self._requests = 0

    @property
    def is_starting(self) -> bool:
        return self._life is not None and not self._settled.is_set()

    def mask(self, text: str) -> str:
        return Redactor([*self.secrets, *self.entry.redactor.known]).mask(text)

    def start(self) -> None:
        if not self.is_retired and (self._life is None or self._life.done()):
            self._settled = asyncio.Event()
            self._life = asyncio.create_task(self._live(self._settled))

    async def settled(self) -> None:
        if self._life:
            await self._settled.wait()

    async def stop(self) -> None:
        life, settled = self._life, self._settled
        if life:
            if not life.cancelling():
                life.cancel()
            await asyncio.wait([life])
            settled.set()  # it may have been cancelled before it began

    async def connect(self) -> "Session":
        """Checked before each request, because a request that fails is never sent again."""
        async with self._turn:
            if self._session and not self._requests:  # a busy server may not answer a second one
                try:
                    await asyncio.wait_for(self._session.probe(), PROBE_SECONDS)
                except Exception:
                    await self.stop()
            elif not self._session and not self.is_starting:
                await self.stop()  # it may still be ending
            self.start()
        if self.is_retired:
            raise HandrailError(f"The MCP server {self.name} has been switched off or removed.")
        await self.settled()
        if self._session is None:
            problem = self.problem or "It was stopped."
            raise HandrailError(f"The MCP server {self.name} cannot be used. {problem}")
        return self._session

    async def ask(self, request: Callable[["Session"], Awaitable[T]]) -> T:
        connected = await self.connect()
        from handrail.mcp import session

        self._requests += 1
        try:
            return await asyncio.wait_for(request(connected), self.entry.server.timeout)
        except Exception as error:
            cause = session.root_cause(error)
            text = f"The MCP server {self.name} failed. {self.problem or self._in_words(cause)}"
            if session.needs_login(cause):
                self.cause = cause
            elif self.problem or not session.is_answer(cause):
                raise UnansweredError(text) from None
            raise HandrailError(text) from None
        finally:
            self._requests -= 1

    async def refresh(self) -> None:
        await self.ask(self._list)

    async def transport(self) -> "Stdio | Http":
        await load_sdk()
        return await asyncio.to_thread(self._transport)

    def _transport(self) -> "Stdio | Http":
        from handrail.mcp.transports import Http, Stdio

        entry, stored = self.entry, self._credentials.get
        server = resolved(entry, stored)
        names = [] if entry.is_brought else stored_names(entry.server)
        kept = [stored(credential_name(entry.name, name)) or "" for name in names]
        self.secrets = {*self.secrets, *secrets_of(server), *kept}
        if server.url:
            return Http(server, entry.env, self._credentials, self._note_token, self._cut_off)
        return Stdio(server, entry.env, {MARK: self.mark}, self._cut_off)

    def _note_token(self, token: str) -> None:
        self.secrets, self.has_sent_token = {*self.secrets, token}, True

    def _cut_off(self) -> None:
        from handrail.mcp.bounds import TOO_LARGE

        self.problem = TOO_LARGE
        if self._life and not self._life.cancelling():
            self._life.cancel()

    async def _live(self, settled: asyncio.Event) -> None:
        """The SDK's connection must be opened and closed by one task."""
        transport = None
        self.problem, self.cause, self.has_sent_token = "", None, False
        try:
            transport = await self.transport()
            from handrail.mcp import session

            async with (
                asyncio.timeout(self.entry.server.timeout) as start,
                session.opened(transport, self._changed.set) as connected,
            ):
                await self._list(connected)
                start.reschedule(None)
                self._session = connected
                settled.set()
                try:
                    async with asyncio.TaskGroup() as group:
                        group.create_task(connected.follow_changes(self._changed.set))
                        await self._relist(connected)
                finally:
                    self._session = None
        except Exception as error:
            from handrail.mcp import session

            self.cause = session.root_cause(error)
            has_clue = not session.needs_login(self.cause)
            clue = await transport.clue() if transport and has_clue else ""
            text = f"{self._in_words(self.cause)} {self.mask(clue)}"
            self.problem = self.problem or text.strip()[:_PROBLEM_CHARACTERS]
        finally:
            settled.set()
            if self.entry.server.command:
                from handrail.host import reaper

                await asyncio.to_thread(reaper.end_all, self.mark, [])

    async def _list(self, connected: "Session") -> None:
        self.catalog = await connected.catalog(self.name, self.mask)
        if self._copy:
            catalog.save(self._copy, self.catalog)

    async def _relist(self, connected: "Session") -> None:
        while await self._changed.wait():
            self._changed.clear()
            with suppress(Exception):  # the next request finds out what is wrong
                await asyncio.wait_for(self._list(connected), self.entry.server.timeout)
            await asyncio.sleep(1)  # some announce a change whenever they are asked

    def _in_words(self, cause: BaseException) -> str:
        from handrail.mcp import session

        if session.needs_login(cause):
            return f"It needs you to sign in. Run: {login_command(self.name)}"
        return self.mask(session.in_words(cause, self.entry.server.timeout))[:_PROBLEM_CHARACTERS]
