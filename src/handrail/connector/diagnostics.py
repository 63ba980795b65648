"""The latest events of the connectors: status, shape, timing and retries. They stay on disk."""

import time
from contextlib import suppress

import msgspec

from handrail.connector.home import Home, read, write
from handrail.protocol.methods.connectors import ConnectorDiagnostics, ConnectorEvent

MOST_EVENTS = 200
_COLUMNS = ["When", "Site", "Status", "Shape", "Timing", "Retries"]


class Recorder:
    def __init__(self, home: Home) -> None:
        self._file, self._events = home.diagnostics_file, _events(home)

    def note(self, site: str, status: str) -> None:
        """A connector that redials for ever makes one event."""
        if [(event.site, event.status) for event in self._events[-1:]] != [(site, status)]:
            self.add(ConnectorEvent(time.time(), site, status))

    def add(self, event: ConnectorEvent) -> None:
        self._events = [*self._events, event][-MOST_EVENTS:]
        with suppress(OSError):  # not worth a reply
            write(self._file, self._events)


def diagnostics(home: Home) -> ConnectorDiagnostics:
    events = _events(home)[::-1]
    return ConnectorDiagnostics(_COLUMNS, [_row(event) for event in events], events)


def _events(home: Home) -> list[ConnectorEvent]:
    with suppress(msgspec.DecodeError):
        return read(home.diagnostics_file, list[ConnectorEvent]) or []
    return []


def _row(event: ConnectorEvent) -> list[str]:
    shape = {
        "new conversation": event.is_new_conversation,
        "{:,} characters out": event.prompt_characters,
        "{} attached": event.attachments,
        "{:,} back": event.reply_characters,
        "{} generated": event.images,
    }
    timing = {
        "sent at {:,} ms": event.sent_ms,
        "text at {:,} ms": event.first_text_ms,
        "ended at {:,} ms": event.total_ms,
    }
    return [
        time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(event.at)),
        event.site,
        event.status.replace("_", " "),
        ", ".join(words.format(value) for words, value in shape.items() if value),
        ", ".join(words.format(value) for words, value in timing.items() if value is not None),
        str(event.retries or ""),
    ]
