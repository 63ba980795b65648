"""A blocking client of the engine. It starts the engine when there is none."""

from __future__ import annotations

import json
import os
import socket
import time
from collections import deque
from collections.abc import Callable, Mapping

from handrail.protocol.errors import ConflictError, HandrailError, error_for
from handrail.rpc import handshake, places
from handrail.rpc.launch import launch_engine

TYPE_CHECKING = False  # importing `typing` would add a fifth to a client's start-up
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

START_SECONDS = 30


class EngineGoneError(HandrailError):
    def __init__(self) -> None:
        super().__init__(
            "The engine stopped unexpectedly. Finished steps are saved: go on with --continue. "
            "`handrail doctor` shows where its log is."
        )


def new_command_id() -> str:
    return os.urandom(12).hex()


class Client:
    """One thread may use it at a time; `send` alone is safe from a signal handler."""

    def __init__(self, link: socket.socket) -> None:
        self.socket = link
        self.status: Json = {}
        self._buffer = bytearray()
        self._searched = 0
        self._events: deque[Json] = deque()
        self._last_id = 0

    @classmethod
    def attach(cls, root: str, env: Mapping[str, str]) -> Client | None:
        """Connect to the running engine of this workspace, whatever its build."""
        return cls.attach_at(places.state_folder(root, env), env)

    @classmethod
    def attach_at(cls, state_folder: str, env: Mapping[str, str]) -> Client | None:
        try:
            with open(os.path.join(state_folder, handshake.ENDPOINT_FILE), "rb") as file:
                endpoint = json.load(file)
            client = cls(_dial(endpoint["address"]))
        except (OSError, ValueError):
            return None
        try:
            client._authenticate(endpoint["token"].encode())
            os.umask(umask := os.umask(0o077))
            greeting = {
                "env": _sendable(env),
                "umask": umask,
                "name": env.get("HANDRAIL_CLIENT", "a terminal"),
            }
            client.status = client.call("initialize", greeting)
        except EngineGoneError:
            client.close()
            return None
        return client

    def send(self, method: str, params: Json) -> int:
        """Send a request without waiting for its answer."""
        self._last_id = number = self._last_id + 1
        frame = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        self.write_line(json.dumps(frame, ensure_ascii=False).encode(errors="replace"))
        return number

    def call(
        self, method: str, params: Json | None = None, progress: Callable[[str], None] | None = None
    ) -> Json:
        number = self.send(method, params or {})
        while True:
            frame = self._read_frame()
            if progress and frame.get("method") == "inspect/progress":
                progress(frame["params"]["text"])
            if "error" in frame and frame["id"] in (number, None):
                raise error_for(frame["error"]["code"], frame["error"]["message"])
            if "result" in frame and frame["id"] == number:
                result: Json = frame["result"]
                return result

    def next_event(self, timeout: float | None = None) -> Json:
        """The next `chat/event`. Raises TimeoutError, losing nothing, if none comes in time."""
        self.socket.settimeout(timeout)
        try:
            while not self._events:
                self._read_frame()
        finally:
            self.socket.settimeout(None)
        return self._events.popleft()

    def stop_engine(self, only_if_idle: bool = False) -> None:
        """Return once the engine has let go of the workspace."""
        try:
            self.call("engine/stop", {"only_if_idle": only_if_idle})
            while True:
                self.read_line()
        except EngineGoneError:
            pass
        finally:
            self.close()

    def close(self) -> None:
        self.socket.close()

    def _authenticate(self, token: bytes) -> None:
        nonce = handshake.new_secret()
        self.socket.settimeout(START_SECONDS)
        self.write_line(nonce)
        try:
            theirs, _, challenge = self.read_line().partition(b" ")
        except TimeoutError:
            raise HandrailError(
                "The engine of this workspace does not answer. End its process and try again."
            ) from None
        if theirs != handshake.proof(token, b"engine", nonce):
            raise EngineGoneError
        self.socket.settimeout(None)
        self.write_line(handshake.proof(token, b"client", challenge))

    def write_line(self, line: bytes) -> None:
        if len(line) > handshake.MAX_FRAME_BYTES:
            limit = handshake.MAX_FRAME_BYTES >> 20
            raise HandrailError(f"The request is over {limit} MiB. Send less text or fewer images.")
        try:
            self.socket.sendall(line + b"\n")
        except ConnectionError:
            raise EngineGoneError from None

    def _read_frame(self) -> Json:
        frame: Json = json.loads(self.read_line())
        if frame.get("method") == "chat/event":
            self._events.append(frame["params"])
        return frame

    def read_line(self) -> bytes:
        while (end := self._buffer.find(b"\n", self._searched)) < 0:
            self._searched = len(self._buffer)
            try:
                data = self.socket.recv(1 << 16)
            except ConnectionError:
                data = b""
            if not data:
                raise EngineGoneError
            self._buffer += data
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        self._searched = 0
        return line


def connect(folder: str, env: Mapping[str, str]) -> Client:
    """Connect to an engine of this build for the folder's workspace."""
    root = places.workspace_root(folder)
    deadline = time.monotonic() + START_SECONDS
    has_launched = False
    while time.monotonic() < deadline:
        client = Client.attach(root, env)
        if client is None:
            if not (has_launched := launch_engine(root, env)):
                time.sleep(0.02)  # another engine holds the lock: it is starting or leaving
        elif has_launched or client.status["build"] == places.current_build():
            return client
        else:
            _retire(client)
    raise HandrailError(
        f"No engine answered within {START_SECONDS} s. See {places.state_folder(root, env)}"
        f"{os.sep}engine.log."
    )


def _retire(client: Client) -> None:
    try:
        client.stop_engine(only_if_idle=True)
    except ConflictError:
        raise ConflictError(
            f"Another build of Handrail ({client.status['build']}) is busy in this workspace. "
            "Wait for it, or end its work with `handrail engine stop`."
        ) from None


def _dial(address: str | int) -> socket.socket:
    if isinstance(address, int):
        return socket.create_connection(("127.0.0.1", address))
    link = socket.socket(socket.AddressFamily["AF_UNIX"])
    try:
        link.connect(address)
    except OSError:
        link.close()
        raise
    return link


def _sendable(env: Mapping[str, str]) -> dict[str, str]:
    """JSON cannot carry a variable that is not Unicode, and a changed value is worse than none."""
    return {
        name: value
        for name, value in env.items()
        if (name + value).encode(errors="replace").decode() == name + value
    }
