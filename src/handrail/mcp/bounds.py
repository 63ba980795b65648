"""Bounds the size of a server's messages where the SDK would hold them whole, however long."""

import codecs
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from typing import Any

import httpx2

MAX_MESSAGE_BYTES = 32 * 2**20
MAX_FIELDS = 500_000  # the SDK takes hundreds of bytes for each
TOO_LARGE = (
    f"It sent a message over {MAX_MESSAGE_BYTES >> 20} MiB or {MAX_FIELDS:,} fields, and was "
    "stopped. Ask for less."
)
_ENCODING = "utf_8_in_bounded_lines"
_on_long_line: ContextVar[Callable[[], None]] = ContextVar("on_long_line")


def bounded_encoding(on_excess: Callable[[], None]) -> str:
    """For the stdio client of this task. Only its decoder sees a line before the end."""
    _on_long_line.set(on_excess)
    return _ENCODING


def bound_body(response: httpx2.Response, on_excess: Callable[[], None]) -> None:
    """The SDK itself bounds an event of several lines."""
    is_stream = response.headers.get("content-type", "").lower().startswith("text/event-stream")
    gauge = _Gauge(by_line=is_stream and response.is_success)
    response.stream = _BoundedBody(response, gauge, on_excess)
    response.headers.pop("content-encoding", None)


class _Gauge:
    def __init__(self, by_line: bool) -> None:
        self._by_line, self._bytes, self._fields = by_line, 0, 0

    def overflows_with(self, chunk: bytes) -> bool:
        for number, part in enumerate(chunk.split(b"\n") if self._by_line else [chunk]):
            if number:
                self._bytes = self._fields = 0
            self._bytes += len(part)
            self._fields += part.count(b'":') - part.count(b'\\":')  # not those inside strings
            if self._bytes > MAX_MESSAGE_BYTES or self._fields > MAX_FIELDS:
                return True
        return False


class _BoundedBody(httpx2.AsyncByteStream):
    """Counts after decompression."""

    def __init__(
        self, response: httpx2.Response, gauge: _Gauge, on_excess: Callable[[], None]
    ) -> None:
        self._sent = httpx2.Response(200, headers=response.headers, stream=response.stream)
        self._gauge, self._on_excess = gauge, on_excess

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._sent.aiter_bytes():
            if self._gauge.overflows_with(chunk):
                self._on_excess()
                return
            yield chunk

    async def aclose(self) -> None:
        await self._sent.aclose()


class _BoundedLines(codecs.IncrementalDecoder):
    def __init__(self, errors: str = "strict") -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors)
        self._on_excess, self._gauge = _on_long_line.get(), _Gauge(by_line=True)

    def decode(self, input: Any, final: bool = False) -> str:
        if self._gauge.overflows_with(input):
            self._on_excess()
            raise ConnectionAbortedError  # the SDK then discards the rest
        return self._decoder.decode(input, final)


def _find_codec(name: str) -> codecs.CodecInfo | None:
    if name != _ENCODING:
        return None
    plain = codecs.lookup("utf-8")
    return codecs.CodecInfo(plain.encode, plain.decode, incrementaldecoder=_BoundedLines)


codecs.register(_find_codec)
