"""The `handrail` command: finds the subcommand, imports only that, and reports its errors."""

import gc
import os
import signal
import sys

from handrail import installation
from handrail.cli import exits
from handrail.cli.arguments import COMMANDS
from handrail.cli.text import warn
from handrail.protocol.errors import HandrailError, UsageError


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = _dispatch(sys.argv[1:])
        sys.stdout.flush()
    except HandrailError as error:
        warn(f"handrail: {error}")
        return exits.for_error(error)
    except KeyboardInterrupt:
        return exits.CANCELLED
    except BrokenPipeError:
        # Python flushes stdout once more as it leaves, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return exits.FAILED
    gc.freeze()  # spares the collection at exit, a tenth of a short run
    return status


def _dispatch(argv: list[str]) -> int:
    installation.guard_imports()
    if not argv or argv[0].startswith("-"):
        return _run_module("interactive", argv)
    name, *rest = argv
    if name not in COMMANDS:
        raise UsageError(
            f'There is no command "{name}". To start a task, use: handrail run "PROMPT". '
            f"The commands are: {', '.join(COMMANDS)}."
        )
    return _run_module(name, rest)


def _run_module(name: str, argv: list[str]) -> int:
    status: int = __import__(f"handrail.cli.{name}", fromlist=["main"]).main(argv)
    return status
