"""A lock on a file, which the OS frees when its process ends."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager


def try_lock_file(path: str) -> int | None:
    """The descriptor that holds the lock, or None if another has it."""
    file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        os.close(file)
        return None
    return file


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Waits for the lock, for as long as another has it."""
    while (lock := try_lock_file(path)) is None:
        time.sleep(0.05)
    try:
        yield
    finally:
        os.close(lock)
