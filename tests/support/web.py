"""Web servers on loopback, and a small app to work on."""

import shutil
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from support.scripted_model import call

FAKE_INTERNET = str(Path(__file__).with_name("fake_internet"))
PUBLIC = "127.0.0.2"  # to an engine with FAKE_INTERNET on its PYTHONPATH
_APP = Path(__file__).with_name("tabs_app")


class Site(ThreadingHTTPServer):
    """`pages` has, by path, HTML or a function of the request's handler."""

    def __init__(self, address="127.0.0.1", tls=None):
        super().__init__((address, 0), _Handler)
        self.pages, self.requests, self.connections = {}, [], 0
        self.port, self._tls = self.server_port, tls
        self.url = f"http://{address}:{self.port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def server_bind(self):
        self.socket.bind(self.server_address)  # without the usual lookup of its own name
        self.server_port = self.socket.getsockname()[1]

    def finish_request(self, request, address):
        self.connections += 1
        with suppress(OSError):
            request = self._tls.wrap_socket(request, server_side=True) if self._tls else request
            with request:
                super().finish_request(request, address)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def reply(body=b"", status=200, media_type="text/html; charset=utf-8", **headers):
    def send(handler):
        handler.send_response(status)
        for name, value in {"Content-Type": media_type, **headers}.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(body.encode() if isinstance(body, str) else body)

    return send


def redirect(location):
    return reply(status=302, Location=location)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        page = self.server.pages.get(self.path, reply("Nothing here", 404))
        (page if callable(page) else reply(page))(self)

    do_CONNECT = do_POST = do_GET


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def step(action, **fields):
    return {"action": action, **fields}


def browse(*steps, timeout=100):
    """The timeout is long, so that a slow machine fails no step."""
    return call("browser", steps=list(steps), timeout=timeout)


def serve(port, folder):
    """A target that `auto` runs unasked, in the sandbox. It is slow to come up."""
    return call("run", command=f"make -C {folder} test", background=True, port=port)


def add_tabs_app(project, folder):
    """Gives the port that it is served at."""
    shutil.copytree(_APP, project.root / folder)
    port = free_port()
    server = f"/usr/bin/python3 -m http.server -b 127.0.0.1 {port}"
    project.write(f"{folder}/Makefile", f"test:\n\tsleep 2\n\t{server}\n")
    return port


def keyboard_navigation(port, folder):
    """The model's part in adding arrow keys to the tabs. Its first try leaves the focus behind."""
    script, anchor = f"{folder}/tabs.js", "select(tabs[0]);\n"
    handler = """
document.querySelector("[role=tablist]").addEventListener("keydown", (event) => {
  const move = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (!move) return;
  const next = tabs.at((tabs.indexOf(event.target) + move) % tabs.length);
  select(next);
});
"""
    steps = [
        step("goto", url=f"http://localhost:{port}/"),
        step("click", role="tab", name="Starters"),
        step("press", key="ArrowRight"),
        step("expect", role="tabpanel", text="Mushroom risotto"),
        step("expect", role="tab", name="Mains", state="focused"),
        step("press", key="ArrowLeft"),
        step("press", key="ArrowLeft"),
        step("expect", role="tab", name="Desserts", state="selected"),
        step("expect", url="/#desserts"),
        step("screenshot"),
    ]
    return [
        call("load_tools", names=["browser"]),
        call("read_file", path=script),
        call("edit_file", path=script, old_text=anchor, new_text=anchor + handler),
        serve(port, folder),
        browse(*steps, timeout=None),
        call("edit_file", path=script, old_text="(next);", new_text="(next);\n  next.focus();"),
        browse(*steps),
        "The arrow keys now move between the tabs.",
    ]
