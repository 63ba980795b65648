"""An HTTP server that gives prepared answers by path, and notes what it was asked."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class CannedServer(ThreadingHTTPServer):
    def __init__(self, host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.answers, self.requests = {}, []
        self.received = []  # the same requests in full: path, headers and body
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def answer(self, path, body, status=200, **headers):
        """Answers for one path are given in turn, and the last from then on."""
        self.answers.setdefault(path, []).append((body, status, headers))

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.received.append((self.path, self.headers, sent))
        self.server.requests.append((self.path, self.headers.get("Authorization")))
        waiting = self.server.answers.get(self.path.partition("?")[0], [("Not here", 404, {})])
        body, status, headers = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass
