"""Lets the kernel say which folders have changed, so that a large tree costs a command nothing."""

import ctypes
import fcntl
import os
import struct
import sys
import termios
import weakref
from collections.abc import Iterator
from contextlib import suppress

from handrail.host.files import close_aside
from handrail.host.folder_changes import Changes

assert sys.platform == "linux"

_ATTRIBUTES, _MOVED_FROM, _MOVED_TO, _CREATED, _DELETED = 0x4, 0x40, 0x80, 0x100, 0x200
_WRITTEN = 0x2 | 0x8  # modified, or closed after writing
_OVERFLOW, _ONLY_FOLDER, _IS_FOLDER = 0x4000, 0x1000000, 0x40000000
_WANTED = _ATTRIBUTES | _MOVED_FROM | _MOVED_TO | _CREATED | _DELETED | _ONLY_FOLDER
_EVENT = struct.Struct("iIII")
# Changes that another machine makes to a shared file system are never announced. These are ext4,
# XFS, Btrfs, tmpfs, OverlayFS, F2FS, ZFS and bcachefs.
_LOCAL = {0xEF53, 0x58465342, 0x9123683E, 0x1021994, 0x794C7630, 0xF2F52010, 0x2FC12FC1, 0xCA451A4E}
_SHARE_OF_WATCHES = 8  # the user's editor draws on the same allowance

_libc = ctypes.CDLL(None)


class AnnouncedChanges(Changes):
    """A folder that cannot be watched is asked for its times instead."""

    def __init__(self, root: str, of_files_too: bool = False) -> None:
        super().__init__(root)
        self._of_files_too = of_files_too
        with open("/proc/sys/fs/inotify/max_user_watches") as allowance:
            self._limit = int(allowance.read()) // _SHARE_OF_WATCHES
        self._queue: int = _libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._queue < 0:
            raise OSError("no inotify instance is left")
        weakref.finalize(self, close_aside, self._queue).atexit = False  # that can take 20 ms
        self._watches: dict[str, int] = {}
        self._folders: dict[int, set[str]] = {}  # a moved folder has two names for a moment
        self._root_identity = self._identify_root()

    def follow(self, folder: str) -> None:
        path, watch = os.fsencode(self._root + folder), -1
        if (folder in self._watches or len(self._watches) < self._limit) and _is_local(path):
            wanted = _WANTED | _WRITTEN * self._of_files_too
            watch = _libc.inotify_add_watch(self._queue, path, wanted)
        if watch != self._watches.get(folder):
            self.drop(folder)
        if watch < 0:
            super().follow(folder)
        else:
            self._watches[folder] = watch
            self._folders.setdefault(watch, set()).add(folder)

    def is_watched(self, folder: str) -> bool:
        return folder in self._watches

    def drop(self, folder: str) -> None:
        super().drop(folder)
        if (watch := self._watches.pop(folder, None)) is not None:
            self._folders[watch].discard(folder)
            if not self._folders[watch]:
                del self._folders[watch]
                _libc.inotify_rm_watch(self._queue, watch)

    def take(self) -> set[str]:
        changed, replaced = super().take(), set()
        for watch, event, name in self._events():
            if event & _OVERFLOW:
                changed.update(self._watches)
            elif event & _ATTRIBUTES and not event & _IS_FOLDER and not self._of_files_too:
                continue
            for folder in self._folders.get(watch, ()):
                changed.add(folder)
                if name and event & _IS_FOLDER and not event & _ATTRIBUTES:
                    replaced.add(f"{folder}{os.fsdecode(name)}/")
        if (identity := self._identify_root()) != self._root_identity:
            self._root_identity = identity
            changed.update(self._watches)
        # A watch stays with the folder that moved away, as do those of the folders in it.
        if starts := tuple(f for f in replaced if f in self._watches or f in self._stamps):
            changed.update(folder for folder in self._watches if folder.startswith(starts))
        return changed

    def _events(self) -> Iterator[tuple[int, int, bytes]]:
        with suppress(BlockingIOError):
            data, position = os.read(self._queue, _waiting_bytes(self._queue) or 2**10), 0
            while position < len(data):
                watch, event, _, size = _EVENT.unpack_from(data, position)
                position += _EVENT.size + size
                yield watch, event, data[position - size : position].rstrip(b"\0")

    def _identify_root(self) -> tuple[int, int] | None:
        with suppress(OSError):
            status = os.stat(self._root)
            return status.st_dev, status.st_ino
        return None


def _waiting_bytes(queue: int) -> int:
    """Reading until nothing is left might never end, beside a busy build."""
    return int.from_bytes(fcntl.ioctl(queue, termios.FIONREAD, bytes(4)), sys.byteorder)


def _is_local(path: bytes) -> bool:
    status = (ctypes.c_ulong * 32)()  # struct statfs, which begins with the type
    return _libc.statfs(path, status) == 0 and status[0] in _LOCAL
