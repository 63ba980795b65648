"""A hosted agent whose tools a test calls through the scripted model, and a mock of SearXNG."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import psutil

from support.hosted import HostedChat, make_agent
from support.scripted_model import call

STUBBORN = "(setsid env -i sleep 999 >/dev/null 2>&1 &); trap '' TERM; sleep 999; true"


class HostedAgent:
    def __init__(self, org, model):
        self.org, self.model, self.id = org, model, make_agent(org, model)
        self.api = f"{org.api}/agents/{self.id}"

    def use(self, *calls, by=None, **order):
        """Makes the calls one after the other, in a new chat. Gives what the model is told."""
        self.model.play(*calls)
        self.chat = HostedChat(self.org, self.id, by)
        self.result = self.chat.ask("Go.", **order)
        assert self.result["status"] == "done", self.result
        return self.model.results

    def run(self, command, **more):
        return self.use(call("run", command=command, **more))[0]

    @property
    def offered(self):
        return [tool["function"]["name"] for tool in self.model.requests[-1]["tools"]]

    @property
    def system_prompt(self):
        return self.model.requests[-1]["messages"][0]["content"]

    @property
    def folders(self):
        return list((self.org.team.data / "workspaces").glob(f"{self.id}-*"))

    def switch(self, searches_web=True, shares_workspace=False):
        body = {"searches_web": searches_web, "shares_workspace": shares_workspace}
        return self.org.admin.ok("PUT", f"{self.api}/abilities", body)


def commands_of(team, name):
    """The processes of that name below the server."""
    found = []
    for process in psutil.Process(team.process.pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [process.pid] * (process.name() == name)
    return found


class Searx(ThreadingHTTPServer):
    """It answers with `reply`: a status, a body and headers."""

    def __init__(self, host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.url = f"http://{host}:{self.server_port}/search"
        self.queries, self.reply = [], (200, {"results": []}, {})
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.queries.append(dict(parse_qsl(urlsplit(self.path).query)))
        status, value, headers = self.server.reply
        body = value if isinstance(value, bytes) else json.dumps(value).encode()
        self.send_response(status)
        for name, text in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(text))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body)

    do_POST = do_GET
