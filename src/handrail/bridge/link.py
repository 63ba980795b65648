"""One connection to a window. A bare socket knows no proxy, and loads faster than a library."""

from __future__ import annotations

import hmac
import json
import os
import re
import select
import socket
import time
from contextlib import suppress

from handrail.bridge.errors import BridgeError, GoneError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handrail.bridge.registry import Json, Window

PROTOCOL_VERSION = 1
DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS = 30_000, 300_000
MAX_REQUEST_BYTES = 2 * 2**20
GRACE_SECONDS = 3  # past a request's timeout, for the window to report that itself
TOO_LARGE = "A request may have 2 MiB. Put large data in a file, and pass its path."
_MAX_HEAD_BYTES, _MAX_REPLY_BYTES = 4096, 64 * 2**20
_LENGTH = re.compile(rb"(?i)\r\ncontent-length: (\d+)")


def encode(request: Json) -> bytes:
    try:
        text = json.dumps(
            {"version": PROTOCOL_VERSION, **request}, ensure_ascii=False, allow_nan=False
        )
    except (ValueError, RecursionError) as error:
        raise BridgeError("invalid-request", f"The request is not JSON: {error}.") from None
    body = text.encode(errors="backslashreplace")  # a lone surrogate becomes JSON's own escape
    if len(body) > MAX_REQUEST_BYTES:
        raise BridgeError("request-too-large", TOO_LARGE)
    return body


def patience_for(request: Json) -> float:
    timeout = request.get("timeoutMs")
    is_valid = isinstance(timeout, int) and 0 < timeout <= MAX_TIMEOUT_MS
    return (request["timeoutMs"] if is_valid else DEFAULT_TIMEOUT_MS) / 1000 + GRACE_SECONDS


class Link:
    def __init__(self, window: Window, seconds: float) -> None:
        """Whoever has the port must prove that it knows the token, before it is told anything."""
        self.window, self._socket = window, socket.socket()
        self._host = f"Host: 127.0.0.1:{window.port}\r\n"
        try:
            is_genuine = self._greet(seconds)
        except TimeoutError:
            if not window.has_ended():
                self.close()
                raise self._unresponsive(seconds, "Nothing was sent.") from None
            is_genuine = False
        except (ConnectionError, ValueError):
            is_genuine = False
        except OSError as error:
            self.close()
            cause = f"Cannot reach the window {window.id}: {error.strerror}."
            advice = "If this command runs in a sandbox, run it outside."
            raise BridgeError("window-unreachable", f"{cause} {advice}") from None
        if not is_genuine:
            self.close()
            window.forget()
            raise GoneError(window.id)

    @property
    def is_open(self) -> bool:
        """Between requests, the only thing to read is the end."""
        return self._socket.fileno() >= 0 and not select.select([self._socket], [], [], 0)[0]

    def call(self, body: bytes, seconds: float) -> Json:
        """Never repeats a request, since it may have had effects."""
        head = (
            f"POST /rpc HTTP/1.1\r\n{self._host}Authorization: Bearer {self.window.token}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        try:
            return self._exchange(head.encode() + body, seconds, _MAX_REPLY_BYTES)
        except TimeoutError:
            self.close()
            raise self._unresponsive(seconds, "The request may have had effects.") from None
        except (OSError, ValueError):
            self.close()
            raise BridgeError(
                "window-closed",
                f"The window {self.window.id} closed, reloaded or turned its bridge off before it "
                "answered. The request may have had effects.",
            ) from None

    def interrupt(self) -> None:
        """From any thread. The window then aborts the request's signal."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._socket.close()

    def _greet(self, seconds: float) -> bool:
        self._socket.settimeout(seconds)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.connect((b"127.0.0.1", self.window.port))  # as text, it would load a codec
        nonce = os.urandom(16).hex()
        greeting = f"GET /proof/{nonce} HTTP/1.1\r\n{self._host}\r\n"
        reply = self._exchange(greeting.encode(), seconds, 200)
        expected = hmac.digest(self.window.token.encode(), nonce.encode(), "sha256").hex()
        return reply.get("proof") == expected

    def _exchange(self, message: bytes, seconds: float, limit: int) -> Json:
        deadline, received = time.monotonic() + seconds, bytearray()
        self._socket.settimeout(seconds)
        self._socket.sendall(message)
        while (end := received.find(b"\r\n\r\n")) < 0 and len(received) < _MAX_HEAD_BYTES:
            received += self._receive(deadline)
        length = _LENGTH.search(received, 0, end)
        if not length or (size := int(length[1])) > limit:
            raise ValueError
        del received[: end + 4]
        while len(received) < size:
            received += self._receive(deadline)
        if not isinstance(reply := json.loads(received), dict):
            raise ValueError
        return reply

    def _receive(self, deadline: float) -> bytes:
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._socket.settimeout(left)
        if data := self._socket.recv(2**16):
            return data
        raise ConnectionResetError

    def _unresponsive(self, seconds: float, outcome: str) -> BridgeError:
        return BridgeError(
            "window-unresponsive",
            f"Timed out: the window {self.window.id} did not answer within {seconds:g} s. "
            f"{outcome} Its extensions are blocked, perhaps by an endless loop. "
            'If that lasts, run "Developer: Restart Extension Host" there.',
        )
