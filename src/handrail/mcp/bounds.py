"""Bounds the size of a server's messages where the SDK would hold them whole, however long."""

import codecs
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from typing import Any

import httpx2

MAX_MESSAGE_BYTES = 32 * 2**20
TOO_LARGE = f"It sent a message over {MAX_MESSAGE_BYTES >> 20} MiB, and was stopped. Ask for less."
_ENCODING = "utf_8_in_bounded_lines"
_on_long_line: ContextVar[Callable[[], None]] = ContextVar("on_long_line")


def bounded_encoding(on_excess: Callable[[], None]) -> str:
    """For the stdio client of this task. Only its decoder sees a line before the end."""
    _on_long_line.set(on_excess)
    return _ENCODING


def bound_body(response: httpx2.Response, on_excess: Callable[[], None]) -> None:
    """The SDK itself bounds the events of a stream."""
    is_stream = response.headers.get("content-type", "").lower().startswith("text/event-stream")
    if not (is_stream and response.is_success):
        response.stream = _BoundedBody(response, on_excess)
        response.headers.pop("content-encoding", None)


class _BoundedBody(httpx2.AsyncByteStream):
    """Counts after decompression."""

    def __init__(self, response: httpx2.Response, on_excess: Callable[[], None]) -> None:
        self._sent = httpx2.Response(200, headers=response.headers, stream=response.stream)
        self._on_excess = on_excess

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._sent.aiter_bytes():
            if (size := size + len(chunk)) > MAX_MESSAGE_BYTES:
                self._on_excess()
                return
            yield chunk

    async def aclose(self) -> None:
        await self._sent.aclose()


class _BoundedLines(codecs.IncrementalDecoder):
    def __init__(self, errors: str = "strict") -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors)
        self._on_excess, self._length = _on_long_line.get(), 0

    def decode(self, input: Any, final: bool = False) -> str:
        first, newline, _ = input.partition(b"\n")
        if (length := self._length + len(first)) > MAX_MESSAGE_BYTES:
            self._on_excess()
            raise ConnectionAbortedError  # the SDK then discards the rest
        self._length = len(input.rpartition(b"\n")[2]) if newline else length
        return self._decoder.decode(input, final)


def _find_codec(name: str) -> codecs.CodecInfo | None:
    if name != _ENCODING:
        return None
    plain = codecs.lookup("utf-8")
    return codecs.CodecInfo(plain.encode, plain.decode, incrementaldecoder=_BoundedLines)


codecs.register(_find_codec)
