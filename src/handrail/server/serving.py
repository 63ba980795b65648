"""One node, from its first check to a clean stop."""

import asyncio
import logging
import os
import signal
import socket
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager

import uvicorn
from yarl import URL

from handrail.protocol.errors import UsageError
from handrail.server.accounts.first_owner import setup_link
from handrail.server.app import create_app
from handrail.server.areas import AREAS
from handrail.server.guards import Guards
from handrail.server.options import Options
from handrail.server.services import Services, open_services

_GRACE_SECONDS = 5  # for requests in flight


def serve(options: Options) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    os.umask(0o077)
    options.data.mkdir(parents=True, exist_ok=True)
    with _listen(options) as listener:
        port = listener.getsockname()[1]
        local = str(URL.build(scheme="http", host=options.host, port=port))
        filled = {"port": port, "public_url": options.public_url or local}
        asyncio.run(_run(options.model_copy(update=filled), listener, local))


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


async def _run(options: Options, listener: socket.socket, local: str) -> None:
    async with AsyncExitStack() as stack:
        services = await stack.enter_async_context(open_services(options))
        for area in AREAS:
            if area.running:
                await stack.enter_async_context(area.running(services))
        node = _Node(services)
        if link := await setup_link(services):
            print(f"Create the first owner at {link}")
        print(f"Listening on {local}", flush=True)
        await node.serve([listener])


class _Node(uvicorn.Server):
    def __init__(self, services: Services) -> None:
        self._services, options = services, services.options
        app = create_app()
        app.state.services = services
        limits = {path: most for area in AREAS for path, most in area.body_limits.items()}
        config = uvicorn.Config(
            Guards(app, options, limits),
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

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._services.stopping.set()
        await super().shutdown(sockets)
