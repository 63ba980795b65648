"""Reads and atomic writes. Every path here is already resolved: a link in it is an error."""

import _thread
import errno
import hashlib
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from handrail.protocol.errors import ConflictError, HandrailError, UsageError

MAX_FILE_BYTES = 32 * 2**20

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL
if sys.platform == "win32":
    OPEN_FLAGS = os.O_BINARY
else:
    OPEN_FLAGS = os.O_NOFOLLOW | os.O_NONBLOCK  # opening a FIFO must not wait
    _FOLDER_FLAGS = os.O_NOFOLLOW | os.O_DIRECTORY | getattr(os, "O_PATH", os.O_RDONLY)


class FileChangedError(HandrailError):
    """The file no longer holds what the change was made for. Nothing was written."""


class ReadOnlyError(HandrailError):
    pass


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read(path: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
    """None if there is no such file."""
    try:
        with anchored(path) as (folder, name), opened(folder, name) as file:
            return _content(file, limit)
    except FileNotFoundError:
        return None


def beside(path: str) -> list[str]:
    """The names in the file's folder, if there is one."""
    with suppress(FileNotFoundError), anchored(path) as (folder, name):
        if folder is None:
            return os.listdir(os.path.dirname(name))
        with opened(folder, ".") as listing:
            return os.listdir(listing)
    return []


def create(path: str, content: bytes, mode: int | None = None) -> None:
    with anchored(path, make_folders=True) as (folder, name), _draft(folder, name) as draft:
        with opened(folder, draft, _NEW_FILE) as new:
            if mode is not None and sys.platform != "win32":
                os.fchmod(new, mode)
            _fill(new, content)
        with suppress(FileNotFoundError):
            os.stat(name, dir_fd=folder, follow_symlinks=False)
            raise FileChangedError("The file has been created by someone else.")
        os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)


def replace(path: str, expected: bytes, content: bytes) -> None:
    """Swap the content, keeping the mode, owner, attributes and hard links."""
    with anchored(path) as (folder, name), _draft(folder, name) as draft:
        with opened(folder, name, os.O_RDWR) as old, opened(folder, draft, _NEW_FILE) as new:
            status = os.fstat(old)
            if not status.st_mode & 0o222:
                raise ReadOnlyError("The file is read-only. Ask the user before changing that.")
            can_swap = _copy_identity(old, status, new) and status.st_nlink == 1
            _fill(new, content)  # even if it is not swapped in, it shows that the disk has room
        with opened(folder, name, os.O_RDWR) as old:
            if _content(old) != expected:
                raise FileChangedError("The file has changed.")
            if not can_swap:
                os.unlink(draft, dir_fd=folder)
                _fill_in_place(old, content)
        if can_swap:
            with _freed_aside(folder, name):
                os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
        # Python takes its cached bytecode for current while the size and the second are the same.
        if name.endswith(".py") and -1 < int(status.st_mtime) - time.time() < 60:
            with suppress(OSError):
                os.utime(name, (time.time(), int(status.st_mtime) + 1), dir_fd=folder)


def save_private(path: str, found: bytes | None, content: bytes) -> None:
    """For settings and keys: a new file is for the user alone, and an error names the file."""
    try:
        if found is None:
            create(path, content, 0o600)
        else:
            replace(path, found, content)
    except FileChangedError:
        raise ConflictError(f"{path} has just changed. Nothing was saved. Try again.") from None
    except ReadOnlyError:
        raise UsageError(f"Cannot write {path}: it is read-only. Make it writable.") from None
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Make it writable.") from None


def tidy_interrupted_write(path: str, before: bytes | None, after: bytes) -> bool:
    """Leave the file whole and remove the draft. True if the write had taken effect."""
    with anchored(path) as (folder, name):
        with suppress(FileNotFoundError):
            os.unlink(_draft_name(name), dir_fd=folder)
        with opened(folder, name, os.O_RDWR) as file:
            found = _content(file)
            status = os.fstat(file)
            was_in_place = status.st_nlink > 1 or (
                sys.platform != "win32" and os.geteuid() not in (0, status.st_uid)
            )
            if was_in_place and before is not None and found not in (before, after):
                done = len(os.path.commonprefix([found, after]))  # noqa: RUF071 (contents, not paths)
                if done and found[done:] == before[done:]:  # half-way through writing in place
                    _fill_in_place(file, before)
    return found == after


@contextmanager
def anchored(path: str, make_folders: bool = False) -> Iterator[tuple[int | None, str]]:
    """The file's folder, reached without following any link, and the file's name in it."""
    if sys.platform == "win32":
        if os.path.realpath(path) != path:
            raise HandrailError("The path has been replaced by a link. Nothing was done.")
        if make_folders:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        yield None, path
    else:
        *parents, name = path.split("/")[1:]
        folder = os.open("/", _FOLDER_FLAGS)
        try:
            for parent in parents:
                if make_folders and not os.access(parent, os.F_OK, dir_fd=folder):
                    os.mkdir(parent, dir_fd=folder)
                outer, folder = folder, os.open(parent, _FOLDER_FLAGS, dir_fd=folder)
                os.close(outer)
            yield folder, name or "."
        finally:
            os.close(folder)


@contextmanager
def opened(folder: int | None, name: str, flags: int = os.O_RDONLY) -> Iterator[int]:
    file = os.open(name, flags | OPEN_FLAGS, 0o666, dir_fd=folder)
    try:
        yield file
    finally:
        os.close(file)


@contextmanager
def _draft(folder: int | None, name: str) -> Iterator[str]:
    """A free name beside `name`, which a failure leaves free."""
    draft = _draft_name(name)
    with suppress(FileNotFoundError):
        os.unlink(draft, dir_fd=folder)
    try:
        yield draft
    except BaseException:
        with suppress(OSError):
            os.unlink(draft, dir_fd=folder)
        raise


@contextmanager
def _freed_aside(folder: int | None, name: str) -> Iterator[None]:
    """Whoever lets go of a file last waits while its room is freed."""
    if sys.platform == "linux":
        held = os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
        try:
            yield
        finally:
            close_aside(held)
    else:
        yield


def close_aside(file: int) -> None:
    """Fit for a finalizer too, which must not wait for the locks of `threading`."""
    _thread.start_new_thread(os.close, (file,))


def _draft_name(name: str) -> str:
    """Always the same for one file, so that it can be found after a crash."""
    return os.path.join(os.path.dirname(name), f".handrail-{digest(os.fsencode(name))[:12]}.tmp")


def _content(file: int, limit: int = MAX_FILE_BYTES) -> bytes:
    status = os.fstat(file)
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, "It is a folder; list it instead")
    if not stat.S_ISREG(status.st_mode):
        raise HandrailError("It is not a regular file.")
    if status.st_size > limit:
        size = f"{limit / 2**20:.0f} MiB" if limit >= 2**20 else f"{limit >> 10} KiB"
        raise HandrailError(f"The file is over {size}. Search it, or use a command on it.")
    with open(file, "rb", buffering=0, closefd=False) as stream:
        return stream.readall()


def _fill(file: int, content: bytes) -> None:
    rest = memoryview(content)
    while rest:
        rest = rest[os.write(file, rest) :]
    os.fsync(file)


def _fill_in_place(file: int, content: bytes) -> None:
    os.lseek(file, 0, os.SEEK_SET)
    _fill(file, content)
    os.ftruncate(file, len(content))


def _copy_identity(old: int, status: os.stat_result, new: int) -> bool:
    """False if a new file cannot be made to look like the old one."""
    try:
        if sys.platform != "win32":
            os.fchown(new, status.st_uid, status.st_gid)
            os.fchmod(new, stat.S_IMODE(status.st_mode))
        if sys.platform == "linux":
            for attribute in os.listxattr(old):
                os.setxattr(new, attribute, os.getxattr(old, attribute))
    except OSError as error:
        return error.errno == errno.ENOTSUP
    return True
