"""A Chat Completions server on loopback that plays a script and keeps every request."""

import base64
import json
import threading
from dataclasses import dataclass, field
from http.server import ThreadingHTTPServer

from support.streaming_handler import StreamingHandler


@dataclass
class Call:
    name: str
    arguments: dict | str


def call(name, **arguments):
    return Call(name, arguments)


@dataclass
class Say:
    """A reply in full. With `hold`, it stops after its text until that event is set."""

    text: str = ""
    calls: list = field(default_factory=list)
    finish: str | None = None
    images: list = field(default_factory=list)  # PNG files, as bytes
    hold: threading.Event | None = None
    drop: bool = False  # break the connection after the text
    thought: str = ""
    usage: tuple | None = (100, 10)  # the tokens in and out that it reports


@dataclass
class Fail:
    status: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)


class ScriptedModel:
    """Each step is text, a Call, a list of Calls, a Say, a Fail, or a function of the request
    that returns one of those. Past the end of the script the model answers "Done."."""

    def __init__(self):
        self.steps, self.requests, self.headers = [], [], []
        self._changed = threading.Condition()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def play(self, *steps):
        self.steps = list(steps)

    def wait_for_requests(self, count):
        with self._changed:
            assert self._changed.wait_for(lambda: len(self.requests) >= count, 60)

    @property
    def results(self):
        """The tool results in the latest request, oldest first."""
        return [m["content"] for m in self.requests[-1]["messages"] if m["role"] == "tool"]

    def next_step(self, request, headers):
        with self._changed:
            self.requests.append(request)
            self.headers.append(headers)
            number = len(self.requests)
            step = self.steps.pop(0) if self.steps else "Done."
            self._changed.notify_all()
        if callable(step):
            step = step(request)
        if isinstance(step, Call):
            step = [step]
        if isinstance(step, list):
            return number, Say(calls=step)
        return number, Say(step) if isinstance(step, str) else step


class _Handler(StreamingHandler):
    def do_GET(self):
        if self.path == "/v1/models":
            self._send_json(200, {"object": "list", "data": [{"id": "scripted"}]})
        else:
            self._send_json(404, {"error": {"message": "not found"}})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path != "/v1/chat/completions":
            return self._send_json(404, {"error": {"message": "not found"}})
        number, step = self.server.model.next_step(json.loads(body), dict(self.headers))
        if isinstance(step, Fail):
            return self._send_json(step.status, {"error": {"message": step.message}}, step.headers)
        return self._stream(number, step)

    def _stream(self, number, step):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        if step.thought:
            self._delta({"reasoning_content": step.thought})
        for start in range(0, len(step.text), 40):
            self._delta({"content": step.text[start : start + 40]})
        for image in step.images:
            url = "data:image/png;base64," + base64.b64encode(image).decode()
            self._delta({"images": [{"type": "image_url", "image_url": {"url": url}}]})
        if step.hold:
            step.hold.wait(120)
        if step.drop:
            self.close_connection = True
            return
        for index, made in enumerate(step.calls):
            raw = made.arguments if isinstance(made.arguments, str) else json.dumps(made.arguments)
            function = {"name": made.name, "arguments": raw}
            entry = {"index": index, "id": f"call_{number}_{index}", "function": function}
            self._delta({"tool_calls": [{**entry, "type": "function"}]})
        usage = step.usage and {"prompt_tokens": step.usage[0], "completion_tokens": step.usage[1]}
        self._delta({}, step.finish or ("tool_calls" if step.calls else "stop"), usage=usage)
        self.send_chunk(b"data: [DONE]\n\n")
        self.send_chunk(b"")

    def _delta(self, delta, finish=None, **extra):
        event = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}], **extra}
        self.send_chunk(f"data: {json.dumps(event)}\n\n".encode())

    def _send_json(self, status, value, headers=None):
        body = json.dumps(value).encode()
        self.send_response(status)
        for name, text in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, text)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
