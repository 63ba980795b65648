"""Stops a command at the bounds that the kernel cannot hold without privileges: the sums."""

import asyncio
import os
import stat
import time
from contextlib import suppress

import psutil

from handrail.host.jobs import Job
from handrail.server.abilities.workspace.jail import Bounds
from handrail.server.abilities.workspace.usage import Usage, measure

_LOOK_SECONDS = 0.2


async def watch(job: Job, folder: str, bounds: Bounds, at_start: Usage) -> None:
    deadline = time.monotonic() + bounds.seconds
    pause = _LOOK_SECONDS
    while True:
        with suppress(TimeoutError):
            await asyncio.wait_for(job.ended.wait(), pause)
        began = time.monotonic()
        if began > deadline:
            reason = f"it ran for over {bounds.seconds:g} s"
        else:
            try:
                reason = await asyncio.to_thread(_excess, job, folder, bounds, at_start)
            except OSError as error:  # what cannot be watched may not go on
                reason = f"the workspace could not be measured ({error.strerror})"
        if job.ended.is_set():
            return
        if reason:
            job.notices.append(f"It was killed: {reason}.")
            job.was_stopped = True
            with suppress(ProcessLookupError):
                job.transport.kill()  # its namespace goes with it
            return
        pause = max(_LOOK_SECONDS, time.monotonic() - began)


def _excess(job: Job, folder: str, bounds: Bounds, at_start: Usage) -> str:
    if job.ended.is_set():
        return ""
    memory, nameless = 0, dict[tuple[int, int], int]()
    with suppress(psutil.Error):
        for process in psutil.Process(job.transport.get_pid()).children(recursive=True):
            with suppress(psutil.Error, OSError):
                memory += _memory(process)
                nameless |= _nameless_files(process.pid)
    usage, disk = measure(folder), os.stat(folder).st_dev
    usage.size += sum(size for (device, _), size in nameless.items() if device == disk)
    memory += sum(size for (device, _), size in nameless.items() if device != disk)
    if memory > bounds.memory_bytes:
        return f"it used over {bounds.memory_bytes >> 20:,} MiB of memory"
    # In a full workspace, a command that tidies up must be let run.
    return usage.excess(bounds) if usage.exceeds(at_start) else ""


def _memory(process: psutil.Process) -> int:
    try:
        return int(getattr(process.memory_full_info(), "pss", 0))  # shared pages count once
    except psutil.AccessDenied:
        return process.memory_info().rss


def _nameless_files(pid: int) -> dict[tuple[int, int], int]:
    """Those that are deleted but open, or only in memory: no walk finds them."""
    found = {}
    for number in os.listdir(f"/proc/{pid}/fd"):
        with suppress(OSError):
            status = os.stat(f"/proc/{pid}/fd/{number}")
            if stat.S_ISREG(status.st_mode) and not status.st_nlink:
                found[status.st_dev, status.st_ino] = status.st_size
    return found
