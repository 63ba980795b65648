"""Debian's clamd on a port of its own, with one made-up signature and no other database."""

import socket
import subprocess

from support.project import wait_until

MARKER = "a harmless text that stands for a virus"
SIGNATURE = "Handrail.Test.Marker"
MAX_STREAM_BYTES = 2**20


class Clamd:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address, self._folder = f"127.0.0.1:{self.port}", folder
        (folder / "test.ndb").write_text(f"{SIGNATURE}:0:*:{MARKER.encode().hex()}\n")
        (folder / "clamd.conf").write_text(
            f"DatabaseDirectory {folder}\nTemporaryDirectory {folder}\nForeground yes\n"
            f"TCPAddr 127.0.0.1\nTCPSocket {self.port}\nStreamMaxLength {MAX_STREAM_BYTES}\n"
            "AlertExceedsMax yes\n"
        )
        self.start()

    def start(self):
        command = ["/usr/sbin/clamd", f"--config-file={self._folder / 'clamd.conf'}"]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(self._answers)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        assert self.process.poll() is None, "clamd did not start"
        try:
            with socket.create_connection(("127.0.0.1", self.port)) as connection:
                connection.sendall(b"nPING\n")
                return connection.recv(10) == b"PONG\n"
        except ConnectionError:
            return False
