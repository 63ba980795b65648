"""What a workspace takes of the disk. Commands may be changing it meanwhile."""

import asyncio
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from handrail.server.abilities.workspace.jail import Bounds

MAX_DEPTH = 100
_BLOCK = 4096
_TRUSTED_FOR_WALKS = 10  # a walk's result is used for this many times as long as it took


class Usage(Struct):
    size: int = 0
    files: int = 0
    is_too_deep: bool = False

    def excess(self, bounds: Bounds) -> str:
        if self.size > bounds.disk_bytes:
            return f"the workspace holds over {bounds.disk_bytes >> 20:,} MiB"
        if self.files > bounds.files:
            return f"the workspace holds over {bounds.files:,} files"
        return f"the workspace has folders over {MAX_DEPTH} deep" * self.is_too_deep

    def exceeds(self, earlier: "Usage") -> bool:
        return (
            self.size > earlier.size
            or self.files > earlier.files
            or self.is_too_deep > earlier.is_too_deep
        )


class Tally:
    """The last walk and a turn's own writes since, so that not each write walks the folder."""

    def __init__(self, folder: str, bounds: Bounds) -> None:
        self._folder, self._bounds = folder, bounds
        self._usage, self._trusted_until = Usage(), 0.0

    def forget(self) -> None:
        self._trusted_until = 0.0

    async def add(self, before: int | None, after: int) -> str:
        """Counts a file's growth, or says which bound it would break. Only a walk refuses."""
        growth = Usage(max(after, _BLOCK), 1) if before is None else Usage(after - before)
        began = time.monotonic()
        if began >= self._trusted_until or self._with(growth).excess(self._bounds):
            self._usage = await asyncio.to_thread(measure, self._folder)
            self._trusted_until = began + (time.monotonic() - began) * _TRUSTED_FOR_WALKS
        if not (excess := self._with(growth).excess(self._bounds)):
            self._usage = self._with(growth)
        return excess

    def _with(self, growth: Usage) -> Usage:
        now = self._usage
        return Usage(now.size + growth.size, now.files + growth.files, now.is_too_deep)


def measure(folder: str, give_to: int | None = None) -> Usage:
    """`give_to` is the user of commands, who is to own what the server has written."""
    usage = Usage()
    if sys.platform == "linux":
        statuses = _walk(None, folder, give_to, usage, 0)
    else:  # no command runs there, so nothing is hidden and nothing changes
        statuses = (os.lstat(f"{at}/{name}") for at, _, names in os.walk(folder) for name in names)
    for status in statuses:
        usage.files += 1
        usage.size += max(status.st_size, getattr(status, "st_blocks", 0) * 512, _BLOCK)
    return usage


if sys.platform == "linux":

    def _walk(
        parent: int | None, name: str, give_to: int | None, usage: Usage, depth: int
    ) -> Iterator[os.stat_result]:
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            status = os.stat(name, dir_fd=parent, follow_symlinks=False)
            yield status
            if give_to not in (None, status.st_uid):
                os.chown(name, give_to, give_to, dir_fd=parent, follow_symlinks=False)
            if not stat.S_ISDIR(status.st_mode):
                return
            if depth == MAX_DEPTH:
                usage.is_too_deep = True
                return
            folder = os.open(name, os.O_PATH | os.O_NOFOLLOW | os.O_DIRECTORY, dir_fd=parent)
            try:
                by_descriptor = f"/proc/self/fd/{folder}"
                if ~status.st_mode & 0o500:  # a closed folder would hide what is in it
                    os.chmod(by_descriptor, stat.S_IMODE(status.st_mode) | 0o500)
                for inner in os.listdir(by_descriptor):
                    yield from _walk(folder, inner, give_to, usage, depth + 1)
            finally:
                os.close(folder)
