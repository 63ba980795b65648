"""Two nodes of the team server on one Postgres, behind a small TCP balancer."""

import socket
import threading
from contextlib import suppress

from yarl import URL

from support.team import Team


class Balancer:
    """A connection goes to the first of `nodes` that accepts it. Reorder them to choose."""

    def __init__(self):
        self.nodes = []
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=512)
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._relay, args=(client,), daemon=True).start()

    def _relay(self, client):
        with client:
            for node in list(self.nodes):
                try:
                    server = socket.create_connection(("127.0.0.1", URL(node.url).port))
                except OSError:
                    continue
                with server:
                    back = threading.Thread(target=_copy, args=(server, client), daemon=True)
                    back.start()
                    _copy(client, server)
                    back.join()
                return


def _copy(source, sink):
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(65536):
            sink.sendall(data)
    for end in (source, sink):
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)


class Cluster:
    """`first` and `second` are each a `Team`. A turn begins on the node that gets its message.

    `person.at(cluster)` goes through the balancer, and `person.at(cluster.second)` to one node.
    """

    def __init__(self, folder, database, **options):
        self.balancer = Balancer()
        self.url = self.balancer.url
        self.first = Team(folder, database, public_url=self.url, **options)
        self.second = self.first.node()
        self.prefer(self.first)

    def prefer(self, node):
        """New connections through the balancer go to this node, while it lives."""
        self.balancer.nodes = [node, self.second if node is self.first else self.first]

    def revive(self):
        for node in (self.first, self.second):
            if node.process.poll() is not None:
                node.start()
        self.prefer(self.first)

    def close(self):
        self.balancer.close()
        for node in (self.first, self.second):
            node.kill()
