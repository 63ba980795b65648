"""One node, from its first check to a clean stop."""

import asyncio
import logging
import os
import signal
import socket
import sqlite3
from collections.abc import Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager

import uvicorn

from handrail import installation
from handrail.protocol.errors import HandrailError, UsageError
from handrail.server.accounts.first_owner import setup_link
from handrail.server.accounts.passwords import reset_link
from handrail.server.app import create_app
from handrail.server.areas import AREAS
from handrail.server.database import Database
from handrail.server.guards import Guards
from handrail.server.monitoring import measured
from handrail.server.options import PREFIX, Options
from handrail.server.services import Services, open_services

_GRACE_SECONDS = 5  # for requests in flight


def serve(options: Options) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    _make_data_folder(options)
    with _only_node(Database(options)), _listen(options) as listener:
        asyncio.run(_run(options.at_port(listener.getsockname()[1]), listener))
    if installation.is_replaced():  # as a failure, so that a supervisor starts the new build
        raise HandrailError(
            "The node has stopped, because Handrail was upgraded or removed while it ran. "
            "Start it again: unfinished replies and runs then go on."
        )


async def print_reset_link(options: Options, email: str) -> None:
    _make_data_folder(options)
    async with open_services(options.at_port(options.port)) as services:
        print(await reset_link(services, email.strip().lower()))


def _make_data_folder(options: Options) -> None:
    os.umask(0o077)  # for all that the server writes
    try:
        options.data.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = f"Cannot make the folder {options.data}: {error.strerror}"
        raise UsageError(f"{cause}. Set {PREFIX}DATA to another.") from None


@contextmanager
def _only_node(database: Database) -> Iterator[None]:
    """Two nodes on SQLite would not hear each other. Its own file locks work on every system."""
    with ExitStack() as stack:
        if not database.is_postgres:
            try:
                lock = sqlite3.connect(f"{database.url.database}.lock", timeout=0)
                stack.callback(lock.close)
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.Error as error:
                if error.sqlite_errorname == "SQLITE_BUSY":
                    cause = "another server does. Stop it, or use Postgres for several nodes"
                else:
                    cause = f"{error}. Check that its folder exists and can be written"
                raise UsageError(f"Cannot use {database.url.database}: {cause}.") from None
        yield


def _listen(options: Options) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        listener = socket.create_server((options.host, options.port), family=family, backlog=2048)
    except OSError as error:
        raise UsageError(
            f"Cannot listen: {error.strerror}. Try another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


async def _run(options: Options, listener: socket.socket) -> None:
    async with AsyncExitStack() as stack:
        services = await stack.enter_async_context(open_services(options))
        for area in AREAS:
            if area.running:
                await stack.enter_async_context(area.running(services))
        node = _Node(services)
        if link := await setup_link(services):
            print(f"Create the first owner at {link}")
        print(f"Listening on {options.local_url}", flush=True)
        await node.serve([listener])


class _Node(uvicorn.Server):
    def __init__(self, services: Services) -> None:
        self._services, options = services, services.options
        app = create_app()
        app.state.services = services
        limits = {path: most for area in AREAS for path, most in area.body_limits.items()}
        config = uvicorn.Config(
            measured(Guards(app, options, limits)),
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            forwarded_allow_ips=[str(network) for network in options.trusted_proxies],
            timeout_keep_alive=75,  # longer than proxies and clients keep an idle connection
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self.handle_exit)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Uvicorn's own raises the signal again, which would cut the areas' shutdown short."""
        yield

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or installation.is_replaced()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._services.stopping.set()
        await super().shutdown(sockets)
