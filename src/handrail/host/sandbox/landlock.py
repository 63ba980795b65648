"""Linux without namespaces: Landlock, whose rules can grant a folder but take nothing out of it."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress

from handrail.host.paths import is_within, parents
from handrail.host.sandbox import launcher, seccomp, variables
from handrail.host.sandbox.contract import Access, Confined, Layout, Request
from handrail.host.sandbox.layout import access_to, each
from handrail.host.sandbox.temporary import make_temporary_folder
from handrail.protocol.errors import HandrailError
from handrail.protocol.methods.permissions import SandboxReport

assert sys.platform == "linux"

import landlockpy  # noqa: E402
from landlockpy import AccessFS, AccessNet, Ruleset, Scope  # noqa: E402

MOVING_ABI, TRUNCATION_ABI, TCP_ABI, SIGNALS_ABI, UNIX_SOCKETS_ABI = 2, 3, 4, 6, 9
_READ = AccessFS.READ_FILE | AccessFS.EXECUTE
_ON_FILES = _READ | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
_NEVER = AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK | AccessFS.IOCTL_DEV | AccessFS.RESOLVE_UNIX
_MAKING = (
    AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.MAKE_SYM | AccessFS.MAKE_FIFO
    | AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK
)  # fmt: skip
_WRITE = landlockpy.fs_for_abi(UNIX_SOCKETS_ABI) & ~_NEVER
# Semaphores, and so Python's multiprocessing, live in /dev/shm.
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/shm")


class Landlock:
    guards_new_names = False

    def __init__(self, abi: int | None = None) -> None:
        self._abi = kernel_abi() if abi is None else abi
        if not self._abi:
            raise HandrailError("this kernel does not have it, or has it turned off.")
        self.report = _report(self._abi)

    def wrap(self, command: Confined, request: Request) -> None:
        port = request.port if self._abi >= TCP_ABI else None
        layout = _expressible(request) | each(["/dev"], "none")
        layout |= each([make_temporary_folder(command), *map(os.path.realpath, _DEVICES)], "write")
        with Ruleset(
            handled_fs=landlockpy.fs_for_abi(self._abi) & (_WRITE | _NEVER),
            handled_net=landlockpy.net_for_abi(self._abi),
            scoped=landlockpy.scope_for_abi(self._abi),
        ) as rules:
            rules.allow_path("/", AccessFS.READ_DIR)
            for path, access in _grants(layout):
                _grant(rules, path, access)
            if port:  # not `connect`: a rule names a port, on any host
                rules.allow_port(port, AccessNet.BIND_TCP)
            ruleset = command.hand_over(os.dup(rules.fileno()))
        program = seccomp.build_filter("tcp" if port else "none", self._abi >= UNIX_SOCKETS_ABI)
        launcher.launch_with(command, {"ruleset": ruleset, "filter": program})


def kernel_abi() -> int:
    try:
        return landlockpy.abi_version()
    except OSError:  # a container's own filter may refuse the call
        return 0


def ruleset_within_namespaces(abi: int, also_removing: bool) -> int:
    """Leaves making names to the clerk, and keeps others' sockets and processes out of reach."""
    handled = _MAKING | AccessFS.RESOLVE_UNIX | AccessFS.REFER
    if also_removing:
        handled |= AccessFS.REMOVE_FILE
    with Ruleset(
        handled_fs=handled & landlockpy.fs_for_abi(abi),
        handled_net=AccessNet.NONE,
        scoped=Scope.SIGNAL & landlockpy.scope_for_abi(abi),
    ) as rules:
        return os.dup(rules.fileno())


def open_real(path: str) -> int:
    """Fails if the path holds a link, as it might if a running job has just swapped one in."""
    descriptor = os.open(path, os.O_PATH)
    if os.readlink(f"/proc/self/fd/{descriptor}") != path:
        os.close(descriptor)
        raise OSError(errno.ELOOP, "It has become a link", path)
    return descriptor


def _expressible(request: Request) -> Layout:
    """Without what is guarded inside the workspace: no file could be made beside any of that."""
    folders = request.confinement.folders
    return {
        path: access
        for path, access in request.layout.items()
        if access == "write"
        or path in request.private
        or not any(is_within(path, folder) for folder in folders)
    }


def _grants(layout: Layout) -> Iterator[tuple[str, Access]]:
    """To leave something out, grant each of its neighbours instead of the folder above."""
    limited = (path for path, access in layout.items() if access == "none")
    split = {parent for path in limited for parent in parents(path)}
    pending = ["/", *layout]
    seen = set(pending)
    while pending:
        path = pending.pop()
        if (access := access_to(path, layout)) == "none":
            continue
        if path not in split:
            yield path, access
            continue
        with suppress(OSError), os.scandir(path) as entries:
            found = {entry.path for entry in entries if not entry.is_symlink()}
            pending += found - seen


def _grant(rules: Ruleset, path: str, access: Access) -> None:
    with suppress(OSError):  # what cannot be granted stays forbidden
        descriptor = open_real(path)
        try:
            rights = _WRITE if access == "write" else _READ
            if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
                rights &= _ON_FILES
            rules.allow_path(f"/proc/self/fd/{descriptor}", rights)
        finally:
            os.close(descriptor)


def _report(abi: int) -> SandboxReport:
    enforced = [
        "Writes go only to the workspace, a private temporary folder, private caches and /dev/shm.",
        "The files in credential folders and in Handrail's state cannot be read.",
        "No connection can be made to the network, the loopback or the machine's Unix sockets.",
        "Root has no capabilities.",
        variables.PROMISE,
    ]
    not_enforced = [
        ".git and the files that grant power can be changed. Only new ones are moved aside.",
        "Excluded files in the workspace can be read, as can the names of files anywhere.",
        "The permissions and times of your files can be changed anywhere.",
        "There is no private loopback and no terminal device, so tests that need one fail.",
        "Shared memory is the machine's.",
    ]
    if abi >= TCP_ABI:
        not_enforced.append(
            "A job with a declared port can listen on any of the machine's addresses."
        )
    else:
        not_enforced.append("A job cannot listen on its declared port.")
    if abi < TRUNCATION_ABI:
        not_enforced.append("Your files can be emptied anywhere.")
    if abi >= SIGNALS_ABI:
        enforced.append("Other processes cannot be signalled.")
    else:
        not_enforced.append("Your other processes can be signalled.")
    return SandboxReport("landlock", "partial", enforced, not_enforced)
