"""Imports ahead what the end of a slow call needs: an upgrade meanwhile would take it away."""

import asyncio
import importlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from handrail.installation import ReplacedError

_SLOW_SECONDS = 0.5  # quicker calls are spared the time and the memory
_MODULES = (
    "handrail.host.reaper",
    "handrail.policy.redaction.private_keys",
    "handrail.policy.redaction.scanner",
    "pathspec",
    "rapidfuzz.distance",
)


@contextmanager
def importing_if_slow() -> Iterator[None]:
    loop = asyncio.get_running_loop()
    timer = loop.call_later(_SLOW_SECONDS, loop.run_in_executor, None, _import_all)
    try:
        yield
    finally:
        timer.cancel()


def _import_all() -> None:
    with suppress(ReplacedError):
        for name in _MODULES:
            importlib.import_module(name)
