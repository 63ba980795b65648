"""JSON-RPC with one client, in both directions, and that client's subscriptions."""

import asyncio
import os
from collections.abc import Mapping
from typing import Protocol, TypeVar

import msgspec
from msgspec import Raw, Struct

from handrail.agent.feed import Feed
from handrail.engine.link import Link
from handrail.host.text import displayable
from handrail.policy.faults import log_fault
from handrail.policy.redaction import Redactor, secrets_in_environment
from handrail.protocol.errors import HandrailError, UsageError
from handrail.protocol.events import Controller, Event, Gap, Upsert
from handrail.protocol.items import ResultItem
from handrail.protocol.methods import area_of, methods_of
from handrail.protocol.methods.base import Params
from handrail.rpc.handshake import MAX_FRAME_BYTES

T = TypeVar("T")
_PARSE_ERROR, _NO_SUCH_METHOD = -32700, -32601
_encode = msgspec.json.Encoder().encode


class _Failure(Struct):
    message: str = ""


class _Frame(Struct):
    id: int | str | None = None
    method: str | None = None
    params: Raw = Raw(b"{}")
    result: Raw = Raw(b"null")
    error: _Failure | None = None


class Service(Protocol):
    async def handle(self, method: str, params: Params, client: "Connection") -> Struct | Raw: ...

    def joined(self, client: "Connection") -> None: ...

    def left(self, client: "Connection") -> None: ...


class Connection(Link):
    def __init__(self, token: bytes, service: Service) -> None:
        super().__init__(token)
        self.env: Mapping[str, str] = {}
        self.identity = Controller(os.urandom(4).hex(), "")
        self.watches_chats = False
        self.closing: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._service = service
        self._feeds: dict[str, Feed] = {}
        self._missed: dict[str, int] = {}  # by chat, the last event that was dropped
        self._handlers: set[asyncio.Task[None]] = set()
        self._asked: dict[int | str | None, asyncio.Future[_Frame]] = {}
        self._last_id = 0

    def subscribe(self, feed: Feed) -> None:
        if not self.is_closed:
            self._feeds[feed.chat] = feed
            feed.subscribers.add(self._forward)

    def unsubscribe(self, chat: str) -> None:
        if feed := self._feeds.pop(chat, None):
            feed.subscribers.discard(self._forward)

    def forget(self, chat: str) -> None:
        for held in [held for held in self._feeds if held.partition("/")[0] == chat]:
            self.unsubscribe(held)

    def notify(self, method: str, params: Struct, urgent: bool = False) -> None:
        if not self.is_congested:
            self.tell(method, params, urgent)

    def tell(self, method: str, params: Struct, urgent: bool = True) -> None:
        """For a notification that must not be dropped."""
        self.send(_encode({"jsonrpc": "2.0", "method": method, "params": params}), urgent)

    async def request(self, method: str, params: Struct, result: type[T]) -> T:
        if self.is_closed:
            raise HandrailError("The editor could not do it: it was closed.")
        self._last_id = number = self._last_id + 1
        answer = self._asked[number] = asyncio.get_running_loop().create_future()
        self.send(_encode({"jsonrpc": "2.0", "id": number, "method": method, "params": params}))
        try:
            frame = await answer
            if frame.error:
                raise HandrailError(f"The editor could not do it: {frame.error.message}")
            return msgspec.json.decode(frame.result, type=result)
        except msgspec.DecodeError as error:
            raise HandrailError(f"The editor gave an unusable answer: {error}") from None
        finally:
            del self._asked[number]

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._service.joined(self)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self.closing.set_result(None)
        for chat in list(self._feeds):
            self.unsubscribe(chat)
        for number in self._asked:
            self._answered(_Frame(number, error=_Failure("it was closed.")))
        self._service.left(self)

    def resume_writing(self) -> None:
        super().resume_writing()
        missed, self._missed = self._missed, {}
        for chat, seq in missed.items():
            self._forward(Gap(chat, seq))

    def line_received(self, line: bytes) -> None:
        try:
            frame = msgspec.json.decode(line, type=_Frame)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            self._fail(None, _PARSE_ERROR, f"That is not a JSON-RPC message: {error}")
            return
        if frame.method is None:
            self._answered(frame)
        else:
            handler = asyncio.create_task(self._handle(frame.method, frame))
            self._handlers.add(handler)
            handler.add_done_callback(self._handlers.discard)

    def line_too_long(self) -> None:
        self._fail(
            None, _PARSE_ERROR, f"A message may have {MAX_FRAME_BYTES >> 20} MiB. Send less."
        )

    async def _handle(self, method: str, frame: _Frame) -> None:
        try:
            if (area := area_of(method)) is None:
                self._fail(frame.id, _NO_SUCH_METHOD, f"There is no method {method[:100]!r}.")
                return
            try:
                params = msgspec.json.decode(frame.params, type=methods_of(area)[method][0])
            except (ValueError, msgspec.DecodeError) as error:
                raise UsageError(f"Bad parameters for {method}: {error}") from None
            result = await self._service.handle(method, params, self)
            if frame.id is not None:
                self.send(_encode({"jsonrpc": "2.0", "id": frame.id, "result": result}))
        except HandrailError as error:
            self._fail(frame.id, error.code, str(error))
        except Exception as error:
            log_fault(Redactor(secrets_in_environment(self.env)))
            self._fail(frame.id, HandrailError.code, f"The engine failed on {method}: {error!r}")

    def _answered(self, frame: _Frame) -> None:
        if (answer := self._asked.get(frame.id)) and not answer.done():
            answer.set_result(frame)

    def _fail(self, request_id: int | str | None, code: int, message: str) -> None:
        error = {"code": code, "message": displayable(message)}
        self.send(_encode({"jsonrpc": "2.0", "id": request_id, "error": error}))

    def _forward(self, event: Event) -> None:
        if self.is_congested:
            self._missed[event.chat] = event.seq
            return
        is_last = isinstance(event, Upsert) and isinstance(event.item, ResultItem)
        self.notify("chat/event", event, urgent=is_last)
