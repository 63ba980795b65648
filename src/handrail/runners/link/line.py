"""The requests about one message. They are repeated for as long as the server may come back."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

import msgspec

from handrail.agent.journal import Journal
from handrail.agent.limits import Limits, Paused
from handrail.models.events import Events
from handrail.models.failures import Failure
from handrail.protocol import link
from handrail.protocol.errors import HandrailError
from handrail.protocol.items import NoticeItem
from handrail.protocol.log import Linked
from handrail.team.client import RefusedError, TeamClient, UnreachableError

T = TypeVar("T")

_PATIENCE_SECONDS = 300.0
_LONGEST_REST_SECONDS = 2.0
_SILENT_SECONDS = 15.0  # the server speaks every 5 s
_decode = msgspec.json.Decoder(link.Frame).decode


class VoidError(HandrailError):
    """The server no longer wants this call."""


class Line:
    def __init__(
        self, client: TeamClient, linked: Linked, journal: Journal, limits: Limits
    ) -> None:
        self._client, self._journal, self._limits = client, journal, limits
        self._organization, self._headers = linked.organization, {link.TOKEN_HEADER: linked.token}
        self._away_since: float | None = None
        self._notice: int | None = None

    async def send(self, message: link.Message) -> link.Accepted:
        return await self._insist(lambda: self._post("message", link.Accepted, message))

    async def tell(self, news: link.Working | link.Result) -> None:
        step = "working" if isinstance(news, link.Working) else "result"
        try:
            await self._insist(lambda: self._post(step, object, news))
        except RefusedError as refusal:
            if refusal.reason == "void":
                raise VoidError(str(refusal)) from None
            raise

    async def stop(self) -> link.Stopped | None:
        """Returns once the reply has ended. None if the server does not know the message."""
        try:
            return await self._insist(lambda: self._post("stop", link.Stopped, None))
        except RefusedError as refusal:
            if refusal.status != 404:
                raise
            return None

    async def listen(self, take: Callable[[link.Frame], None]) -> link.Finished:
        return await self._insist(lambda: self._read(take))

    async def _post(self, step: str, shape: type[T], body: object) -> T:
        path = link.path_of(self._organization, step)
        answer = await self._client.send("POST", path, shape, json=body, headers=self._headers)
        self._is_back()
        return answer

    async def _read(self, take: Callable[[link.Frame], None]) -> link.Finished:
        path, events = link.path_of(self._organization, "stream"), Events(one_to_a_line=False)
        async with self._client.stream(path, self._headers, _SILENT_SECONDS) as transfer:
            while chunk := await transfer.read():
                for frame in _frames(events, chunk):
                    self._is_back()
                    if isinstance(frame, link.Finished):
                        return frame
                    take(frame)
                await asyncio.sleep(0)  # a flood must not keep Stop waiting
        raise UnreachableError("The team server closed the connection.")

    async def _insist(self, attempt: Callable[[], Awaitable[T]]) -> T:
        rest = 0.1
        while True:
            try:
                return await attempt()
            except UnreachableError as error:
                self._is_away(str(error))
            await asyncio.sleep(rest)
            rest = min(rest * 2, _LONGEST_REST_SECONDS)

    def _is_away(self, cause: str) -> None:
        journal = self._journal
        if not journal.intent:  # a pause lets the effect in flight end
            self._limits.check()
        if self._away_since is None:
            self._away_since, self._notice = time.monotonic(), self._notice or journal.feed.new_id()
            text = f"{cause} Reconnecting."
            journal.write(items=[NoticeItem(self._notice, journal.task, "warning", text)])
        elif time.monotonic() - self._away_since > _PATIENCE_SECONDS:
            raise Paused(f"{cause} Resume when it is back.")

    def _is_back(self) -> None:
        if self._away_since is not None and self._notice:
            self._away_since, text = None, "Reconnected to the team server."
            self._journal.write(items=[NoticeItem(self._notice, self._journal.task, "info", text)])


def _frames(events: Events, chunk: bytes) -> list[link.Frame]:
    try:
        return list(map(_decode, events.feed(chunk)))
    except Failure:
        raise excess("an event of over 16 MB") from None
    except (ValueError, RecursionError) as error:
        raise excess(f"something that Handrail does not accept ({str(error)[:200]})") from None


def excess(what: str) -> HandrailError:
    return HandrailError(f"The team server sent {what}. Tell the server's operator.")
