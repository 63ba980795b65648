"""What the loopback servers that stream their answers have in common."""

from contextlib import suppress
from http.server import BaseHTTPRequestHandler


class StreamingHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(OSError):  # a client may hang up at any moment
            super().handle()

    def send_chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
