"""Starts the broker. `rpc.launch` writes its build and reads its first line."""

import asyncio
import logging
import os
import sys

from handrail import installation
from handrail.connector.home import Home
from handrail.host.lock import try_lock_file
from handrail.protocol.errors import HandrailError
from handrail.rpc.launch import BUSY, READY, tell_launcher


def main() -> None:
    installation.guard_imports()
    home = Home(sys.argv[1])
    if try_lock_file(str(home.folder / "broker.lock")) is None:
        tell_launcher(BUSY)
        return
    from handrail.connector.broker.desk import Desk

    logging.getLogger("aiohttp.server").disabled = True  # it would quote a bad request's headers
    try:
        serving = Desk(home).serve(sys.stdin.read(), lambda: tell_launcher(READY))
        asyncio.new_event_loop().run_until_complete(serving)
    except HandrailError as error:
        tell_launcher(f"{error}\n".encode())
    os._exit(0)  # at once: the lock must be free when a client sees its connection close
