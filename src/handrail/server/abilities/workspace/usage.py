"""What a workspace takes of the disk. Commands may be changing it meanwhile."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from handrail.server.abilities.workspace.jail import Bounds

MAX_DEPTH = 100
_BLOCK = 4096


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
