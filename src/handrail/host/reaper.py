"""Ends commands with everything that they started, also what left their process group.

Run as a program, it waits for the engine's end of its input to close, then ends them all, and
runs the command that follows the mark among its arguments.
"""

import os
import subprocess
import sys
import time
from collections.abc import Collection
from contextlib import suppress

import psutil

from handrail.host.watchdog import MARK

GRACE_SECONDS = 1.0


def members(mark: str, leaders: Collection[int]) -> set[psutil.Process]:
    """Processes that carry the mark or sit in a leader's session, and their descendants."""
    found: list[psutil.Process] = []
    children: dict[int, list[psutil.Process]] = {}
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                continue
            children.setdefault(process.ppid(), []).append(process)
            if _session(pid) in leaders or process.environ().get(MARK, "").startswith(mark):
                found.append(process)
    for process in found:
        found.extend(children.pop(process.pid, ()))
    return set(found)


def end_all(mark: str, leaders: Collection[int]) -> None:
    """Ask first, then insist. Looks again each round, for what was started meanwhile."""
    began = time.monotonic()
    asked: set[psutil.Process] = set()
    while left := members(mark, leaders) | set(filter(_is_alive, asked)):
        waited = time.monotonic() - began
        if waited > 5 * GRACE_SECONDS:
            return  # another user's process, or one stuck in the kernel
        for process in left:
            with suppress(psutil.Error):
                if waited > GRACE_SECONDS:
                    process.kill()
                elif process not in asked:
                    process.terminate()
        asked |= left
        time.sleep(0.01)


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _session(pid: int) -> int:
    if sys.platform == "win32":
        return pid
    return os.getsid(pid)


if __name__ == "__main__":
    latest = ""
    for line in sys.stdin:
        latest = line
    end_all(sys.argv[1], [int(pid) for pid in latest.split()])
    if afterwards := sys.argv[2:]:
        subprocess.run(afterwards, check=False)
