"""Starts the engine of one workspace. `rpc.launch` writes its build and reads its first line."""

import gc
import os
import sys

from handrail import installation
from handrail.protocol.errors import HandrailError
from handrail.rpc.launch import BUSY, READY, tell_launcher


def main() -> None:
    gc.disable()  # nothing that start-up creates is garbage
    installation.guard_imports()
    root, state, config_file = sys.argv[1:]
    from handrail.engine.lock import try_lock

    try:
        if (lock := try_lock(state)) is None:
            tell_launcher(BUSY)
            return
        import asyncio

        from handrail.engine.server import serve
        from handrail.engine.workspace import Workspace

        workspace, build = Workspace(root, state, config_file), sys.stdin.read()
        asyncio.new_event_loop().run_until_complete(serve(workspace, build, lock, _become_ready))
    except HandrailError as error:
        tell_launcher(f"{error}\n".encode())
    except OSError as error:
        tell_launcher(f"{error}. Check that {state} is writable and has room.\n".encode())
        raise
    os._exit(0)  # at once: the lock must be free when clients see their connection close


def _become_ready() -> None:
    tell_launcher(READY)
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
