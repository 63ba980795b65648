"""Speaks the server's side of the link, and sends whatever a test tells it to."""

import json
import queue
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BILL = {"input_tokens": 0, "cached_input_tokens": 0, "output_tokens": 0, "cost_usd": None}
FINISHED = {"type": "finished", "status": "done", "reason": None, "text": "Done.", "bill": BILL}
_ANSWERS = {
    "me": {
        "email": "member@example.com",
        "name": "Member",
        "organizations": [{"id": "org", "name": "Example", "role": "member"}],
    },
    "agents": {"items": [{"id": "agent", "name": "Helper"}], "next": None},
    "message": {"chat": "chat", "is_spent": False},
    "stop": {"chat": "chat", "bill": BILL},
}


class PuppetServer:
    def __init__(self):
        self.frames, self.results = queue.Queue(), queue.Queue()
        self.void = set()  # the steps that are refused
        self.answers = dict(_ANSWERS)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.puppet = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.hang_up()
        self._server.shutdown()
        self._server.server_close()

    def hang_up(self):
        earlier, self.frames = self.frames, queue.Queue()
        earlier.put(None)

    def send(self, *frames):
        """Bytes go as they are."""
        for frame in frames:
            self.frames.put(frame)

    def ask(self, id, call):
        arguments = (
            call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)
        )
        self.send(
            {"type": "asked", "call": id, "name": call.name, "arguments": arguments, "wait": 180}
        )

    def result_of(self, id, call):
        self.ask(id, call)
        return self.results.get(timeout=60)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        puppet, step = self.server.puppet, self.path.partition("?")[0].rpartition("/")[2]
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(409 if step in puppet.void else 200)
        self.end_headers()
        with suppress(ConnectionError):
            if step in puppet.void:
                self.wfile.write(b'{"error": {"code": "void", "message": "The call is void."}}')
            elif step == "stream":
                self._stream(puppet)
            else:
                self.wfile.write(json.dumps(puppet.answers.get(step)).encode())
        if step == "result":
            puppet.results.put(json.loads(body))

    do_POST = do_GET

    def _stream(self, puppet):
        frames = puppet.frames
        while True:
            try:
                frame = frames.get(timeout=1)
            except queue.Empty:
                self.wfile.write(b":\n\n")
                continue
            if frame is None:
                return
            data = frame if isinstance(frame, bytes) else json.dumps(frame).encode()
            self.wfile.write(b"data: %s\n\n" % data)
            if frame == FINISHED:
                return
