"""An HTTP server on loopback that sends exactly the bytes a test gives it."""

import json
import re
import select
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import ThreadingHTTPServer

from support.streaming_handler import StreamingHandler

SILENCE = object()  # as a chunk: say nothing more until the client hangs up
DROP = object()  # as a chunk or a whole answer: break the connection


@dataclass
class Answer:
    chunks: list
    status: int = 200
    headers: dict = field(default_factory=dict)


def document(value, status=200, **headers):
    headers = {name.replace("_", "-"): text for name, text in headers.items()}
    return Answer([json.dumps(value)], status, {"Content-Type": "application/json", **headers})


def sse(*events):
    def frame(event):
        if event in (SILENCE, DROP):
            return event
        if isinstance(event, str):
            return f"data: {event}\n\n"
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {json.dumps(event)}\n\n"

    return Answer([frame(event) for event in events], 200, {"Content-Type": "text/event-stream"})


@dataclass
class Seen:
    path: str
    headers: dict
    raw: bytes
    client_port: int

    @property
    def body(self):
        return json.loads(self.raw)

    def extends(self, earlier):
        """It starts with the same bytes, up to the end of the earlier one's messages."""
        tail = rb'\],"(max_tokens|generationConfig|options)":.*'
        return self.raw.startswith(re.sub(tail, b"", earlier.raw).rstrip(b"]}"))


class Server:
    """`pages` answers by exact path. Any other POST is a request and takes the next answer."""

    def __init__(self, tls=None):
        self.pages, self.answers = {}, []
        self.requests, self.lookups = [], []
        self.tunnel_to = None  # the port that CONNECT leads to, when this server plays a proxy
        self.silent, self.hung_up = threading.Event(), threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def play(self, *answers):
        self.answers = list(answers)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(StreamingHandler):
    def do_POST(self):
        owner, seen = self.server.owner, self._seen()
        if self.command == "GET" or self.path in owner.pages:
            owner.lookups.append(seen)
            answer = owner.pages.get(self.path, document({"error": "not found"}, 404))
        else:
            owner.requests.append(seen)
            answer = owner.answers.pop(0) if owner.answers else document("not scripted", 400)
        self._send(answer(seen) if callable(answer) else answer)

    do_GET = do_POST

    def do_CONNECT(self):
        owner = self.server.owner
        owner.lookups.append(self._seen())
        self.close_connection = True
        if owner.tunnel_to is None:
            return self._send(Answer([], 407))
        with socket.create_connection(("127.0.0.1", owner.tunnel_to)) as upstream:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {upstream: self.connection, self.connection: upstream}
            while True:
                for ready in select.select(list(other), [], [])[0]:
                    if not (data := ready.recv(65536)):
                        return None
                    other[ready].sendall(data)

    def _seen(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        return Seen(self.path, headers, raw, self.client_address[1])

    def _send(self, answer):
        if answer is DROP:
            self.close_connection = True
            return
        self.send_response(answer.status)
        for name, value in {**answer.headers, "Transfer-Encoding": "chunked"}.items():
            self.send_header(name, value)
        self.end_headers()
        # The last chunk and the end of the body leave together, so that reuse does not race.
        held = b""
        for chunk in answer.chunks:
            self.wfile.write(held)
            if chunk is SILENCE:
                self._wait_for_hang_up()
            if chunk in (SILENCE, DROP):
                self.close_connection = True
                return
            data = chunk.encode() if isinstance(chunk, str) else chunk
            held = b"%x\r\n%s\r\n" % (len(data), data) if data else b""
        self.wfile.write(held + b"0\r\n\r\n")

    def _wait_for_hang_up(self):
        self.server.owner.silent.set()
        with suppress(OSError):
            self.rfile.read(1)
        self.server.owner.hung_up.set()
