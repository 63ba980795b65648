"""JSON-RPC with the client, one frame a line."""

import itertools
import json
import os
import threading
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, BinaryIO

import msgspec
from msgspec import Struct

from handrail.protocol.errors import HandrailError, KeyRefusedError, SetupError, UsageError
from handrail.rpc.handshake import MAX_FRAME_BYTES

Json = dict[str, Any]
Id = int | str | None
PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD, INTERNAL_ERROR = -32700, -32600, -32601, -32603
AUTH_REQUIRED, NOT_FOUND = -32000, -32002
SETUP_CODES = (SetupError.code, KeyRefusedError.code)  # of the engine: a model or a key is wanted


class AcpError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class Reply(Struct):
    """A result, and what may only be sent once the client has it."""

    result: Json
    then: Callable[[], None]


# Handlers run in the order of their frames. One that has to wait returns the rest as a function.
Outcome = Json | Reply | Callable[[], Json | Reply]
Handler = tuple[type[Any], Callable[[Any, Id], Outcome]]


class _Frame(Struct):
    jsonrpc: str
    id: Id | msgspec.UnsetType = msgspec.UNSET
    method: str | None = None
    params: Any = None
    result: Any = msgspec.UNSET
    error: Any = msgspec.UNSET


class Peer:
    def __init__(self, output: BinaryIO) -> None:
        self.workers: set[threading.Thread] = set()
        self._output = output
        self._writing = threading.Lock()
        self._ids = itertools.count(1)
        self._asked: dict[Id, Future[Any]] = {}

    def serve(self, source: BinaryIO, handlers: Mapping[str, Handler]) -> None:
        """Returns when the client closes its end."""
        while line := source.readline(MAX_FRAME_BYTES + 1):
            if len(line) > MAX_FRAME_BYTES:
                while line and not line.endswith(b"\n"):
                    line = source.readline(1 << 20)
                limit = f"A message may have {MAX_FRAME_BYTES >> 20} MiB. Send less."
                self._fail(None, INVALID_REQUEST, limit)
            elif not line.isspace():
                self._take(line, handlers)

    def notify(self, method: str, params: Json) -> None:
        self._send({"method": method, "params": params})

    def request(self, method: str, params: Json) -> Future[Any]:
        """An error from the client counts as None. Cancelling the future withdraws the request."""
        number, answer = next(self._ids), Future[Any]()
        self._asked[number] = answer

        def withdraw(_: object) -> None:
            if self._asked.pop(number, None):
                self.notify("$/cancel_request", {"requestId": number})

        answer.add_done_callback(withdraw)
        self._send({"id": number, "method": method, "params": params})
        return answer

    def in_background(self, work: Callable[[], object]) -> None:
        def run() -> None:
            try:
                work()
            finally:
                self.workers.discard(thread)

        self.workers.add(thread := threading.Thread(target=run, daemon=True))
        thread.start()

    def _take(self, line: bytes, handlers: Mapping[str, Handler]) -> None:
        try:  # unlike msgspec, json takes the half of an emoji that JavaScript can cut off
            value = json.loads(line)
        except (ValueError, RecursionError) as error:
            return self._fail(None, PARSE_ERROR, f"That is not JSON: {error}")
        try:
            frame = msgspec.convert(value, _Frame)
            is_answer = frame.result is not msgspec.UNSET or frame.error is not msgspec.UNSET
            if frame.jsonrpc != "2.0" or not (frame.method or is_answer):
                raise ValueError('it needs "jsonrpc": "2.0" and a method')
        except (ValueError, msgspec.ValidationError) as error:
            given = value.get("id") if isinstance(value, dict) else None
            number = given if type(given) in (int, str) else None
            return self._fail(number, INVALID_REQUEST, f"That is not a JSON-RPC message: {error}")
        if frame.method:
            return self._run(frame.id, lambda: _dispatch(frame, handlers))
        answer = self._asked.pop(frame.id or None, None)
        if answer and answer.set_running_or_notify_cancel():
            answer.set_result(frame.result or None)
        return None

    def _run(self, number: Id | msgspec.UnsetType, work: Callable[[], Outcome]) -> None:
        try:
            outcome = work()
        except (AcpError, HandrailError) as error:
            return self._fail(number, _code_of(error), str(error))
        except Exception as error:
            traceback.print_tb(error.__traceback__)
            return self._fail(number, INTERNAL_ERROR, f"Handrail failed: {type(error).__name__}.")
        if callable(outcome):
            return self.in_background(lambda: self._run(number, outcome))
        if number is not msgspec.UNSET:
            result = outcome.result if isinstance(outcome, Reply) else outcome
            self._send({"id": number, "result": result})
        return outcome.then() if isinstance(outcome, Reply) else None

    def _fail(self, number: Id | msgspec.UnsetType, code: int, message: str) -> None:
        if number is not msgspec.UNSET:  # a notification gets no answer
            message = message[:4000].encode(errors="replace").decode()
            self._send({"id": number, "error": {"code": code, "message": message}})

    def _send(self, frame: Json) -> None:
        # All ASCII, since some clients also end a line at U+2028.
        line = json.dumps({"jsonrpc": "2.0", **frame}, separators=(",", ":")).encode() + b"\n"
        with self._writing:
            try:
                self._output.write(line)
                self._output.flush()
            except OSError:  # nobody is listening: leaving closes the links, and the tasks pause
                os._exit(1)


def _dispatch(frame: _Frame, handlers: Mapping[str, Handler]) -> Outcome:
    if not frame.method or frame.method not in handlers:
        raise AcpError(NO_SUCH_METHOD, f"There is no method {str(frame.method)[:100]!r}.")
    kind, handle = handlers[frame.method]
    try:
        params = msgspec.convert(frame.params or {}, kind)
    except (ValueError, msgspec.ValidationError) as error:
        raise UsageError(f"Bad parameters for {frame.method}: {error}") from None
    return handle(params, None if frame.id is msgspec.UNSET else frame.id)


def _code_of(error: AcpError | HandrailError) -> int:
    """The engine's own codes mean other things here."""
    if isinstance(error, AcpError):
        return error.code
    if error.code in SETUP_CODES:
        return AUTH_REQUIRED
    return UsageError.code if isinstance(error, UsageError) else INTERNAL_ERROR
