"""`handrail connect`: the engine's protocol on stdio, for clients in other languages."""

import json
import os
import socket
import sys
import threading
from contextlib import suppress

from handrail.cli.arguments import Parser
from handrail.cli.workspace import connect_here
from handrail.protocol.errors import HandrailError

CHUNK_BYTES = 1 << 16


def main(argv: list[str]) -> int:
    """Announce the engine, then copy bytes both ways until either side closes."""
    Parser("connect").parse_args(argv)
    client = connect_here()
    ready = {"jsonrpc": "2.0", "method": "engine/ready", "params": client.status}
    input_ended = threading.Event()
    # A thread, because Windows cannot wait for a pipe and a socket in one call.
    threading.Thread(target=_copy_input, args=(client.socket, input_ended), daemon=True).start()
    with suppress(ConnectionError):
        _write(json.dumps(ready).encode() + b"\n")
        while data := client.socket.recv(CHUNK_BYTES):
            _write(data)
    if not input_ended.is_set():
        raise HandrailError("The connection to the engine closed. Connect again to go on.")
    return 0


def _copy_input(link: socket.socket, ended: threading.Event) -> None:
    with suppress(OSError):
        # Unbuffered: a thread that waits inside sys.stdin holds a lock that Python needs to exit.
        while data := os.read(sys.stdin.fileno(), CHUNK_BYTES):
            link.sendall(data)
        ended.set()
        link.shutdown(socket.SHUT_WR)


def _write(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
