"""A client that answers the engine as VS Code's extension does, with scripted models."""

import json
import queue
import socket
import threading
from contextlib import suppress

from handrail.rpc.client import EngineGoneError

HOLD = object()  # the reply stays open


def said(words):
    return {"type": "text", "text": words}


def called(name, **arguments):
    return {"type": "call", "id": "c1", "name": name, "arguments": json.dumps(arguments)}


def failed(code, message=""):
    return {"code": code, "message": message}


def editor_model(name, vendor="acme", window=64_000, tools=True, images=False):
    abilities = {"calls_tools": tools, "sees_images": images}
    return {"vendor": vendor, "id": name, "max_input_tokens": window, **abilities}


class StandInWindow:
    """A reply is a list of parts, which may end with a failure or HOLD; or a function of the
    request that returns one. Past the end of the script the model answers "Done."."""

    def __init__(self, project, *models):
        self.models, self.replies, self.requests = list(models), [], []
        self.stopped, self.parts = queue.Queue(), queue.Queue()
        self.count = lambda text: len(text) // 4
        self._client, self._answers = project.connect(), queue.Queue()
        self._writing = threading.Lock()
        self._client.call("editor/unsaved", {"paths": [], "has_models": True})
        threading.Thread(target=self._serve, daemon=True).start()

    def play(self, *replies):
        self.replies = list(replies)

    def send(self, method, params):
        self._write({"id": method, "method": method, "params": params})

    def answer(self):
        """The next frame that answers a `send`."""
        return self._answers.get(timeout=60)

    def call(self, method, params):
        self.send(method, params)
        return self.answer()

    def close(self):
        self._client.socket.shutdown(socket.SHUT_RDWR)

    def _write(self, frame):
        with self._writing:
            self._client.write_line(json.dumps({"jsonrpc": "2.0", **frame}).encode())

    def _serve(self):
        with suppress(EngineGoneError, OSError):
            while True:
                frame = json.loads(self._client.read_line())
                if "method" not in frame:
                    self._answers.put(frame)
                elif (result := self._result(frame["method"], frame["params"])) is not None:
                    self._write({"id": frame["id"], "result": result})

    def _result(self, method, params):
        match method:
            case "editor/models":
                vendor = params["vendor"]
                return {"models": [m for m in self.models if vendor in (None, m["vendor"])]}
            case "editor/count":
                return {"tokens": self.count(params["text"])}
            case "editor/ask":
                return self._reply(params)
            case "editor/read":
                return {"text": None, "version": 0}
            case "editor/stop":
                self.stopped.put(params["request"])
            case "editor/part":
                self.parts.put(params["part"])
        return None

    def _reply(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if self.replies else [said("Done.")]
        for part in reply(request) if callable(reply) else reply:
            if part is HOLD:
                return None
            if "code" in part:
                return {"failure": part}
            self._write(
                {"method": "lm/part", "params": {"request": request["request"], "part": part}}
            )
        return {}
