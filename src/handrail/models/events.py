"""Cuts a response body into JSON events: server-sent ones, or one to a line."""

import re
from collections.abc import Iterator

from handrail.models.failures import MEGABYTE, too_large

_LARGEST_EVENT = 16 * MEGABYTE
_OTHER_FIELDS = (b":", b"event:", b"id:", b"retry:")
_SURROGATE_START = re.compile(rb"\\u[dD][89a-fA-F]")
_ESCAPES = re.compile(
    rb"\\\\|\\ud[89ab]..\\ud[c-f]..|(?P<high>\\ud[89ab]..)|(?P<low>\\ud[c-f]..)", re.IGNORECASE
)
_REPLACEMENT = rb"\ufffd"


class Events:
    def __init__(self, one_to_a_line: bool) -> None:
        self._one_to_a_line = one_to_a_line
        self._line = bytearray()
        self._data = bytearray()
        self._unframed = bytearray()
        self._high_surrogate = b""

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        *lines, rest = chunk.split(b"\n")
        if lines and self._line:
            lines[0] = bytes(self._line) + lines[0]
            self._line.clear()
        self._line += rest
        for line in lines:
            if event := self._take(line.rstrip(b"\r")):
                yield self._mended(event)
        if len(self._line) + len(self._data) + len(self._unframed) > _LARGEST_EVENT:
            raise too_large("an event", _LARGEST_EVENT)

    def rest(self) -> Iterator[bytes]:
        """A last event that lacks its ending, or a plain document sent in place of events."""
        yield from self.feed(b"\n\n")
        if self._unframed:
            yield bytes(self._unframed)

    def _take(self, line: bytes) -> bytes | None:
        if self._one_to_a_line:
            return line
        if not line:
            event = bytes(self._data).strip()
            self._data.clear()
            return event
        if line.startswith(b"data:"):
            self._data += line[5:]
        elif not line.startswith(_OTHER_FIELDS):
            self._unframed += line
        return None

    def _mended(self, event: bytes) -> bytes:
        """Servers that count in UTF-16 can cut an emoji in two. Put the halves together again."""
        return _ESCAPES.sub(self._mend, event) if _SURROGATE_START.search(event) else event

    def _mend(self, escape: re.Match[bytes]) -> bytes:
        if escape["high"]:
            if not escape.string.startswith(b'"', escape.end()):
                return _REPLACEMENT
            self._high_surrogate = escape[0]
            return b""
        if escape["low"]:
            high, self._high_surrogate = self._high_surrogate, b""
            return high + escape[0] if high else _REPLACEMENT
        return escape[0]
