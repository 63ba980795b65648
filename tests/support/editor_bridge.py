"""`handrail editor` as a user runs it, and a stand-in for a window's end of the bridge."""

import hmac
import json
import os
import secrets
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from handrail.bridge import registry_folder
from support.project import HANDRAIL


class EditorCommand:
    def __init__(self, project, program=HANDRAIL):
        self.project, self.program = project, program
        self.registry = Path(registry_folder(project.env))

    def run(self, *arguments, stdin=b"", cwd=None):
        done = subprocess.run(
            [self.program, "editor", *arguments],
            cwd=cwd or self.project.root,
            env=self.project.env,
            input=stdin,
            capture_output=True,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        return done

    def reply(self, *arguments, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.stdout, done.stderr
        envelope = json.loads(done.stdout)
        assert done.returncode == (0 if envelope["ok"] else 1)
        return envelope

    def value(self, *arguments, **options):
        envelope = self.reply(*arguments, **options)
        assert envelope["ok"], envelope
        return envelope["value"]

    def error(self, *arguments, **options):
        return self.reply(*arguments, **options)["error"]

    def rpc(self, *requests, **options):
        lines = "".join(json.dumps(request) + "\n" for request in requests)
        done = self.run("rpc", stdin=lines.encode(), **options)
        assert not done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def records(self):
        """Of the windows that are registered now, oldest first."""
        found = []
        for file in self.registry.glob("*.json"):
            with suppress(FileNotFoundError):
                found.append(json.loads(file.read_text()))
        return sorted(found, key=lambda record: record["startedAt"])


class StandIn(ThreadingHTTPServer):
    """`answer` gives the value for a request. `heard` has all that was sent to it, as text."""

    def __init__(self, env, *folders, **fields):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.id, self.token = secrets.token_hex(4), secrets.token_hex(32)
        self.heard, self.requests, self.hung_up = [], [], threading.Event()
        self.answer = lambda request: request.get("code", self.id)
        self.file = Path(registry_folder(env), f"{self.id}.json")
        self.record = {
            "windowId": self.id,
            "name": "stand-in",
            "folders": list(map(str, folders)),
            "workspaceFile": None,
            "connected": True,
            "pid": 2**22 + 1,  # that no process has
            "startedAt": time.time() * 1000,
            "terminals": [],
            "port": self.server_port,
            "token": self.token,
        }
        self.register(**fields)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def server_bind(self):
        self.socket.bind(self.server_address)  # without the usual lookup of its own name
        self.server_port = self.socket.getsockname()[1]

    def register(self, **fields):
        self.record |= fields
        self.file.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.file.with_suffix(".new").write_text(json.dumps(self.record))
        os.replace(self.file.with_suffix(".new"), self.file)

    def close(self):
        """Like a crash, it leaves the record."""
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.heard.append(f"{self.path}\n{self.headers}")
        nonce = self.path.removeprefix("/proof/").encode()
        self._send({"proof": hmac.digest(self.server.token.encode(), nonce, "sha256").hex()})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.heard.append(f"{self.headers}{body.decode()}")
        self.server.requests.append(request := json.loads(body))
        if request.get("code") == "never":
            self.rfile.read()
            self.server.hung_up.set()
        else:
            outcome = {"ok": True, "value": self.server.answer(request)}
            self._send({"id": request["id"], **outcome, "windowId": self.server.id})

    def _send(self, value):
        body = json.dumps(value).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
