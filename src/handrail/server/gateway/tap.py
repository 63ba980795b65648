"""Reads a provider's stream on its way to the member: for its usage, and for an echoed key."""

from handrail.models.draft import Draft
from handrail.models.endpoint import Endpoint
from handrail.models.events import Events
from handrail.models.failures import Failure
from handrail.models.wires.base import Wire


class Tap:
    """Only whole events pass, so that none leaves before it is known not to be an error.

    Nothing but an error is masked. A key such as "ollama" may well be a word of a good reply.
    """

    def __init__(self, endpoint: Endpoint, wire: Wire) -> None:
        self.draft = Draft(_ignore, _ignore)
        self.is_over = False
        self._endpoint = endpoint
        self._events, self._reader = Events(wire.one_event_to_a_line), wire.reader(self.draft)
        self._endings = (b"\n",) if wire.one_event_to_a_line else (b"\n\n", b"\n\r\n")
        self._held = bytearray()
        self._has_events = False

    def passed(self, chunk: bytes) -> bytes:
        """What may go on now. An empty chunk is the end of the stream."""
        self._held += chunk
        try:
            for event in self._events.feed(chunk) if chunk else self._events.rest():
                self._reader.read(event)
                self._has_events = True
        except (Failure, ValueError, RecursionError):
            self.is_over = True
            return masked(self._endpoint, bytes(self._held))
        self.is_over = self.draft.closed or not chunk
        if not (self._has_events or self._held.startswith(b":")):
            return b""  # it may be a plain document, which is read only at its end
        return self._take(self._whole_events(len(chunk)) if chunk else len(self._held))

    def _whole_events(self, fresh: int) -> int:
        start = max(0, len(self._held) - fresh - 2)
        found = ((self._held.rfind(ending, start), len(ending)) for ending in self._endings)
        return max((place + size for place, size in found if place >= 0), default=0)

    def _take(self, size: int) -> bytes:
        taken = bytes(self._held[:size])
        del self._held[:size]
        return taken


def masked(endpoint: Endpoint, sent: bytes) -> bytes:
    return endpoint.masked(sent.decode(errors="replace")).encode()


def _ignore(_: str) -> None:
    pass
