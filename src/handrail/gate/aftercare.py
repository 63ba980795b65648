"""Imports ahead what the end of a call needs: an upgrade meanwhile would take it away."""

import asyncio
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from handrail.installation import ReplacedError

# Only a wait is used for it, so that no step is slowed. Any real model takes longer than this.
SLOW_REPLY_SECONDS = 0.1
SLOW_CALL_SECONDS = 0.5
_MODULES = (
    "handrail.host.inotify" if sys.platform == "linux" else "handrail.host.folder_changes",
    "handrail.host.reaper",
    "handrail.policy.redaction.private_keys",
    "handrail.policy.redaction.scanner",
    "pathspec",
    "rapidfuzz.distance",
)


@contextmanager
def importing_after(seconds: float) -> Iterator[None]:
    loop = asyncio.get_running_loop()
    timer = loop.call_later(seconds, loop.run_in_executor, None, _import_all)
    try:
        yield
    finally:
        timer.cancel()


def _import_all() -> None:
    with suppress(ReplacedError):
        for name in _MODULES:
            importlib.import_module(name)
