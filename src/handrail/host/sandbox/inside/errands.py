"""The system calls that make a name, carried out for a thread that is waiting in one."""

import sys

assert sys.platform == "linux"

import errno  # noqa: E402
import posix  # noqa: E402
from _stat import S_ISBLK, S_ISCHR, S_ISLNK, S_ISREG  # noqa: E402

from handrail.host.sandbox.inside import libc  # noqa: E402
from handrail.host.sandbox.inside.names import Names  # noqa: E402

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_AT_FDCWD, _AT_SYMLINK_FOLLOW, _AT_EMPTY_PATH = -100, 0x400, 0x1000
_OPENAT2, _RESOLVE_NO_SYMLINKS, _RENAME_EXCHANGE = 437, 4, 2
_PATH_MAX, _MAX_LINKS = 4096, 40
_FOLDER = posix.O_PATH | posix.O_DIRECTORY


class LeftToKernel(Exception):
    """The thread goes on with its own call, in which Landlock lets it make nothing."""


class Errand:
    def __init__(
        self, thread: int, names: Names, renameat2: int, hand_in: "Callable[[int, int], int]"
    ) -> None:
        self._hand_in = hand_in
        self._process, self._names, self._renameat2 = b"/proc/%d/" % thread, names, renameat2
        self._held: list[int] = []

    def run(self, call: str, arguments: list[int]) -> int:
        """Gives the call's result."""
        a, b, c, d, e = arguments[:5]
        here = _AT_FDCWD
        try:
            match call:
                case "openat":
                    return self._open(self._path(a, b), _int(c), _int(d))
                case "open":
                    return self._open(self._path(here, a), _int(b), _int(c))
                case "creat":
                    flags = posix.O_CREAT | posix.O_WRONLY | posix.O_TRUNC
                    return self._open(self._path(here, a), flags, _int(b))
                case "mkdirat" | "mknodat":
                    self._make(call, self._path(a, b), _int(c))
                case "mkdir" | "mknod":
                    self._make(f"{call}at", self._path(here, a), _int(b))
                case "symlinkat":
                    self._symlink(self._text(a), self._path(b, c))
                case "symlink":
                    self._symlink(self._text(a), self._path(here, b))
                case "linkat" if _int(e) & _AT_EMPTY_PATH and not self._text(b):
                    self._link(self._start(a), self._path(c, d), _AT_SYMLINK_FOLLOW)
                case "linkat":
                    self._link(self._path(a, b), self._path(c, d), _int(e))
                case "link":
                    self._link(self._path(here, a), self._path(here, b), 0)
                case "renameat2":
                    self._rename(self._path(a, b), self._path(c, d), _int(e))
                case "renameat":
                    self._rename(self._path(a, b), self._path(c, d), 0)
                case "rename":
                    self._rename(self._path(here, a), self._path(here, b), 0)
                case "unlinkat":
                    self._unlink(self._path(a, b), _int(c))
                case "unlink":
                    self._unlink(self._path(here, a), 0)
            return 0
        finally:  # before the thread goes on, or a program that it writes could not be run at once
            for descriptor in self._held:
                posix.close(descriptor)

    def _open(self, path: bytes, flags: int, mode: int) -> int:
        for _ in range(_MAX_LINKS):
            folder, name, real = self._locate(path)
            try:
                kind = posix.lstat(name, dir_fd=folder).st_mode
            except FileNotFoundError:
                kind = 0
            if S_ISLNK(kind) and not flags & (posix.O_EXCL | posix.O_NOFOLLOW):
                path = self._from(real.rpartition(b"/")[0], posix.readlink(name, dir_fd=folder))
                continue
            if kind and not S_ISREG(kind):  # to open a pipe could keep the clerk waiting
                raise LeftToKernel
            if self._names.forbids(real):
                _refuse(real)
            # Also if it exists: it might be gone by the time that the thread looked for it.
            return self._open_file(folder, name, flags, mode, is_new=not kind)
        raise LeftToKernel

    def _open_file(self, folder: int, name: bytes, flags: int, mode: int, is_new: bool) -> int:
        """If the thread can take no more descriptors, nothing is made or emptied."""
        truncation = flags & posix.O_TRUNC if flags & posix.O_ACCMODE else 0
        own_flags = flags & ~truncation | posix.O_NOFOLLOW | posix.O_NONBLOCK
        self._take_umask()
        try:
            opened = self._hold(posix.open(name, own_flags, mode, dir_fd=folder))
        except BlockingIOError:  # another process has a lease on it
            raise LeftToKernel from None
        posix.set_blocking(opened, not flags & posix.O_NONBLOCK)
        try:
            number = self._hand_in(opened, flags & posix.O_CLOEXEC)
        except OSError:
            if is_new:
                posix.unlink(name, dir_fd=folder)
            raise
        if truncation and not is_new:
            posix.ftruncate(opened, 0)
        return number

    def _make(self, call: str, path: bytes, mode: int) -> None:
        folder, name, real = self._locate(path)
        if self._names.forbids(real):
            _refuse(real)
        self._take_umask()
        if call == "mkdirat":
            posix.mkdir(name, mode, dir_fd=folder)
        elif S_ISCHR(mode) or S_ISBLK(mode):
            raise LeftToKernel
        else:
            posix.mknod(name, mode, dir_fd=folder)

    def _symlink(self, target: bytes, path: bytes) -> None:
        folder, name, real = self._locate(path)
        if self._names.forbids_link(real):
            _refuse(real)
        posix.symlink(target, name, dir_fd=folder)

    def _link(self, source: bytes, path: bytes, flags: int) -> None:
        posix.lstat(source)  # the kernel too complains of the source first
        folder, name, real = self._locate(path)
        if self._names.forbids_link(real):  # the source may be a link, or become one
            _refuse(real)
        libc.call("linkat", _AT_FDCWD, source, folder, name, flags & _AT_SYMLINK_FOLLOW)

    def _rename(self, source: bytes, target: bytes, flags: int) -> None:
        old_folder, old_name, old_path = self._locate(source)
        new_folder, new_name, new_path = self._locate(target)
        moves = [(old_path, new_path), (new_path, old_path)][: 1 + bool(flags & _RENAME_EXCHANGE)]
        if any(self._names.forbids_move(*move) for move in moves):
            raise OSError(errno.EROFS, "")
        libc.call("syscall", self._renameat2, old_folder, old_name, new_folder, new_name, flags)

    def _unlink(self, path: bytes, flags: int) -> None:
        folder, name, real = self._locate(path)
        if self._names.is_reserved(real):
            raise OSError(errno.EROFS if _exists(real) else errno.ENOENT, "")
        libc.call("unlinkat", folder, name, flags)

    def _locate(self, path: bytes) -> tuple[int, bytes, bytes]:
        """The folder that holds it, its name there, and its real path."""
        parent, _, name = path.rstrip(b"/").rpartition(b"/")
        if name in (b"", b".", b".."):
            raise LeftToKernel
        found = self._hold(posix.open(parent + b"/", _FOLDER))
        real = posix.readlink(b"/proc/self/fd/%d" % found)
        # Opened again, since a folder from another mount namespace may be misnamed.
        how = libc.words(_FOLDER, 0, _RESOLVE_NO_SYMLINKS)
        folder = self._hold(libc.call("syscall", _OPENAT2, _AT_FDCWD, real, how, len(how)))
        if posix.fstat(found)[1:3] != posix.fstat(folder)[1:3]:  # inode and device
            raise OSError(errno.ENOENT, "")
        if not self._names.is_writable(real + b"/"):
            raise LeftToKernel
        return folder, path[len(parent) + 1 :], real + b"/" + name

    def _path(self, folder: int, address: int) -> bytes:
        if not (text := self._text(address)):
            raise LeftToKernel
        return self._from(self._start(folder), text)

    def _from(self, start: bytes, path: bytes) -> bytes:
        """A path that means to the clerk what this one means to the thread."""
        for own, part in (
            (b"/proc/self/", b""),
            (b"/proc/thread-self/", b""),
            (b"/dev/fd/", b"fd/"),
        ):
            if path.startswith(own):
                return self._process + part + path[len(own) :]
        return path if path.startswith(b"/") else start + b"/" + path

    def _start(self, folder: int) -> bytes:
        return self._process + (b"cwd" if _int(folder) == _AT_FDCWD else b"fd/%d" % _int(folder))

    def _text(self, address: int) -> bytes:
        text, end, _ = self._read(b"mem", address).partition(b"\0")
        if not end:
            raise LeftToKernel
        return text

    def _take_umask(self) -> None:
        posix.umask(int(self._read(b"status", 0).partition(b"\nUmask:")[2][:5], 8))

    def _read(self, file: bytes, offset: int) -> bytes:
        try:
            return posix.pread(self._hold(posix.open(self._process + file, 0)), _PATH_MAX, offset)
        except (OSError, OverflowError):
            raise LeftToKernel from None

    def _hold(self, descriptor: int) -> int:
        self._held.append(descriptor)
        return descriptor


def _refuse(path: bytes) -> None:
    """Of one that exists the kernel says the right thing, which `mkdir -p` has to hear."""
    raise LeftToKernel if _exists(path) else OSError(errno.EROFS, "")


def _exists(path: bytes) -> bool:
    return posix.access(path, posix.F_OK, follow_symlinks=False)


def _int(register: int) -> int:
    return (register + 2**31) % 2**32 - 2**31
