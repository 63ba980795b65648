"""A process that outlives a crashed engine just long enough to end its commands."""

import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

MARK = "AGENT_JOB"  # the variable by which a command's descendants are recognised
# A waiting shell takes a tenth of the memory of a waiting Python.
_WAIT = 'while read -r line; do latest=$line; done; echo "$latest" | "$@"'


class Watchdog:
    def __init__(self, mark: str, afterwards: Sequence[str] = ()) -> None:
        argv = [sys.executable, "-P", "-m", "handrail.host.reaper", mark, *afterwards]
        if sys.platform != "win32":
            argv = ["/bin/sh", "-c", _WAIT, "handrail-watchdog", *argv]
        self._process = subprocess.Popen(
            argv,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )

    def watch(self, leaders: Iterable[int]) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(" ".join(map(str, leaders)).encode() + b"\n")

    def dismiss(self) -> None:
        self._process.kill()
        self._process.communicate()
