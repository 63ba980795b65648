"""The process that makes files for a command, which Landlock lets make none itself.

No mount can guard a name that is not there yet. So a seccomp filter hands each call that makes
one to the clerk. Whatever goes wrong with the clerk, the command can only make less.
"""

import sys

assert sys.platform == "linux"

import _signal  # type: ignore[import-not-found]  # noqa: E402
import _thread  # noqa: E402
import errno  # noqa: E402
import posix  # noqa: E402

from handrail.host.sandbox.inside import libc  # noqa: E402
from handrail.host.sandbox.inside.errands import Errand, LeftToKernel  # noqa: E402
from handrail.host.sandbox.inside.names import Names  # noqa: E402

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

_PR_SET_CHILD_SUBREAPER, _PIDFD_GETFD = 36, 438
_SET_MODE_FILTER, _NEW_LISTENER, _WAIT_KILLABLE_RECV = 1, 8, 32
_RECEIVE, _SEND, _ADD_DESCRIPTOR, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40182103, 0x40082104
_CONTINUE, _SYNC_WAKE_UP = 1 << 32, 1
_NOTIFICATION_BYTES = 80


def employ(
    program: bytes, numbers: dict[str, int], lock: str, rule: "tuple[Any, ...]", names: "Any"
) -> None:
    """Returns in the process that is to become the command.

    The clerk is its parent, as Yama lets only ancestors read a process's memory. The first
    process stays to report the command's end, which may come before the clerk's.
    """
    usual = _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())  # as of `kill 0`
    early_end, tell_early_end = posix.pipe()
    if clerk := posix.fork():
        posix.close(tell_early_end)
        status = posix.read(early_end, 1)
        posix._exit(status[0] if status else _exit_code(posix.waitpid(clerk, 0)[1]))
    libc.call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    (offered, offer), (taken, confirm) = posix.pipe(), posix.pipe()
    if not (command := posix.fork()):
        posix.close(confirm)
        flags, filtered = _NEW_LISTENER | _WAIT_KILLABLE_RECV, libc.sock_fprog(program)
        listener = libc.call("syscall", numbers["seccomp"], _SET_MODE_FILTER, flags, filtered)
        posix.write(offer, b"%d" % listener)
        if not posix.read(taken, 1):
            posix._exit(1)
        _signal.pthread_sigmask(_signal.SIG_SETMASK, usual)
        return
    posix.close(offer)
    if not (number := posix.read(offered, 16)):
        posix._exit(1)  # the command's process has said why
    listener = libc.call("syscall", _PIDFD_GETFD, posix.pidfd_open(command), int(number), 0)
    posix.write(confirm, b".")
    for descriptor in map(int, posix.listdir("/proc/self/fd")):
        if descriptor not in (listener, tell_early_end, int(lock)):
            posix.closerange(descriptor, descriptor + 1)
    _thread.start_new_thread(_reap, (command, tell_early_end))
    function: Any = type(employ)
    _serve(listener, int(lock), numbers, Names(is_protected=function(*rule), **names))


def _reap(command: int, tell_early_end: int) -> None:
    """Ends the clerk when nothing is left for it to serve."""
    code = None
    try:
        while code is None:
            child, status = posix.wait()
            code = _exit_code(status) if child == command else None
        while posix.waitpid(-1, posix.WNOHANG)[0]:
            pass
        posix.write(tell_early_end, bytes([code]))
        while True:
            posix.wait()
    finally:
        posix._exit(code or 0)


def _exit_code(status: int) -> int:
    code = posix.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


def _serve(listener: int, lock: int, numbers: dict[str, int], names: Names) -> "NoReturn":
    import fcntl

    def hand_in(opened: int, flags: int) -> int:
        request = libc.words(identity, opened << 32, flags << 32)
        return libc.call("ioctl", listener, _ADD_DESCRIPTOR, request)

    posix.chdir("/")  # where a link to /proc/self/cwd then leads, instead of to a wrong folder
    calls = {number: call for call, number in numbers.items()}
    try:  # noqa: SIM105
        fcntl.ioctl(listener, _SET_FLAGS, _SYNC_WAKE_UP)
    except OSError:
        pass  # before Linux 6.6 the hand-over is only slower
    while True:
        try:
            notice = memoryview(fcntl.ioctl(listener, _RECEIVE, bytes(_NOTIFICATION_BYTES)))
            (identity, _, _, _, *arguments), halves = notice.cast("Q"), notice.cast("I")
            errand = Errand(halves[2], names, numbers["renameat2"], hand_in)
            # Between judging a path and using it, no other command's clerk may move a folder.
            posix.lockf(lock, posix.F_LOCK, 0)
            try:
                reply = (errand.run(calls[halves[4]], arguments), 0)
            except LeftToKernel:
                reply = (0, _CONTINUE)
            except Exception as error:
                reply = (0, 2**32 - getattr(error, "errno", errno.EINVAL))
            posix.lockf(lock, posix.F_ULOCK, 0)
            libc.call("ioctl", listener, _SEND, libc.words(identity, *reply))
        except OSError:  # the thread that was waiting has been killed
            continue
