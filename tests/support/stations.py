"""A web service that counts a workflow's requests, and holds those that a test tells it to."""

import select
import threading
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.project import wait_until
from support.workflows import node


class Stations(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.arrivals, self.holds, self.connections = [], {}, {}
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def calls(self):
        return Counter(self.arrivals)

    def node(self, id, method="GET", held=False):
        """Its output's body is its id and the number of the call. A POST has an effect."""
        if held:
            self.holds[id] = threading.Event()
        url = f"http://127.0.0.1:{self.server_port}/{id}"
        return node(id, "http_request", method=method, url=url, timeout_seconds=300)

    def wait_for(self, **calls):
        wait_until(lambda: all(self.calls[id] >= count for id, count in calls.items()))

    def hung_up(self, id):
        """Whether the caller of a request that is still held has left."""
        return bool(select.select([self.connections[id]], [], [], 0)[0])

    def release(self, *ids):
        for id in ids:
            self.holds[id].set()

    def __exit__(self, *_):
        self.release(*self.holds)
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.connections[id := self.path[1:]] = self.connection
        self.server.arrivals.append(id)
        content = f"{id} {self.server.calls[id]}".encode()
        if id in self.server.holds:
            self.server.holds[id].wait()
        with suppress(OSError):  # the caller may have been killed
            self.send_response(500 if id == "broken" else 200)
            self.send_header("Content-Length", len(content))
            self.end_headers()
            self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass
