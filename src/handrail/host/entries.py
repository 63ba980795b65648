"""Files and links as undo handles them: whole, with their mode, and never followed."""

import os
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from handrail.host import files
from handrail.host.paths import is_within


class Entry(Struct, frozen=True):
    content: bytes  # of a link, its target
    mode: int  # 0 means that of an ordinary file, whichever it is

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)


# An empty folder has no file to bring it back. Its path ends with a separator, since a file may
# take its name.
FOLDER = Entry(b"", stat.S_IFDIR)


def read(path: str) -> Entry | None:
    """None if there is neither a file nor a link."""
    if path.endswith(os.sep):
        return FOLDER if os.path.isdir(path) and not os.path.islink(path[:-1]) else None
    try:
        with files.anchored(path) as (folder, name):
            mode = os.stat(name, dir_fd=folder, follow_symlinks=False).st_mode
            if stat.S_ISLNK(mode):
                return Entry(os.fsencode(os.readlink(name, dir_fd=folder)), mode)
    except (FileNotFoundError, NotADirectoryError):
        return None
    content = None if stat.S_ISDIR(mode) else files.read(path)
    return None if content is None else Entry(content, mode)


def read_scanned(path: str, status: os.stat_result) -> bytes:
    """For a file that a scan has just met; several times quicker than `read`."""
    if stat.S_ISLNK(status.st_mode):
        return os.fsencode(os.readlink(path))
    if not stat.S_ISREG(status.st_mode):
        raise files.FileChangedError
    file = os.open(path, os.O_RDONLY | files.OPEN_FLAGS)
    try:
        content = os.read(file, status.st_size + 1)
    finally:
        os.close(file)
    if len(content) != status.st_size:
        raise files.FileChangedError
    return content


def put(path: str, found: Entry | None, wanted: Entry | None) -> None:
    """Turn what was found at the path into what is wanted, unless it has changed since."""
    if path.endswith(os.sep):
        with files.anchored(path[:-1], make_folders=bool(wanted)) as (folder, name):
            if not wanted:
                os.rmdir(name, dir_fd=folder)
            elif not read(path):
                os.mkdir(name, dir_fd=folder)
        return
    if found and wanted and not found.is_link and not wanted.is_link:
        if found.content != wanted.content:
            files.replace(path, found.content, wanted.content)
        if wanted.mode and wanted.mode != found.mode and sys.platform != "win32":
            with files.anchored(path) as (folder, name), files.opened(folder, name) as file:
                os.fchmod(file, stat.S_IMODE(wanted.mode))
        return
    if read(path) != found:
        raise files.FileChangedError("The file has changed.")
    with files.anchored(path, make_folders=bool(wanted)) as (folder, name):
        if found:
            os.unlink(name, dir_fd=folder)
        else:
            with suppress(OSError):  # an empty folder may have taken its place
                os.rmdir(name, dir_fd=folder)
        if wanted and wanted.is_link:
            os.symlink(os.fsdecode(wanted.content), name, dir_fd=folder)
    if wanted and not wanted.is_link:
        files.create(path, wanted.content, stat.S_IMODE(wanted.mode) or None)


def make_folders(path: str, modes: Sequence[int]) -> None:
    """Those above the path that are missing, with these modes, innermost first."""
    if modes and not os.path.lexists(parent := os.path.dirname(path)):
        make_folders(parent, modes[1:])
        with files.anchored(parent, make_folders=True) as (folder, name):
            os.mkdir(name, stat.S_IMODE(modes[0]) | stat.S_IRWXU, dir_fd=folder)


def remove_empty_folders(path: str, up_to: str) -> None:
    with suppress(OSError):
        while (path := os.path.dirname(path)) != up_to and is_within(path, up_to):
            with files.anchored(path) as (folder, name):
                os.rmdir(name, dir_fd=folder)
