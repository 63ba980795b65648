"""Takes the last steps on Linux and then becomes the command."""

import sys

assert sys.platform == "linux"

import _signal  # type: ignore[import-not-found]  # noqa: E402
import posix  # noqa: E402

from handrail.host.sandbox.inside import clerk, libc  # noqa: E402

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, _PR_SET_NO_NEW_PRIVS = 22, 2, 38
_LANDLOCK_RESTRICT_SELF = 446
_CAPABILITY_VERSION_3 = 0x20080522
_LOOK_SECONDS = 0.03


def main(steps: "dict[str, Any]", argv: list[str]) -> None:
    try:
        if "channel" in steps:
            share_sockets(int(steps["channel"]), steps["listen"].split(), "serve" in steps)
        if "clerk" in steps:
            clerk.employ(**steps["clerk"])
        if "ruleset" in steps:
            restrict(int(steps["ruleset"]), steps.get("filter", b""))
    except OSError as error:
        sys.exit(f"sandbox: {error.strerror}")
    become(argv)


def restrict(ruleset: int, program: bytes) -> None:
    libc.call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)  # so not even root regains capabilities
    libc.call("capset", libc.words(_CAPABILITY_VERSION_3), bytes(24))
    libc.call("syscall", _LANDLOCK_RESTRICT_SELF, ruleset, 0)
    if program:
        libc.call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, libc.sock_fprog(program), 0, 0)


def share_sockets(descriptor: int, listen_on: list[str], serve: bool) -> None:
    """A socket stays in the network where it was made, whichever process then uses it."""
    import _socket

    channel = _socket.socket(fileno=descriptor)

    def send(made: _socket.socket) -> None:
        number = made.fileno().to_bytes(4, "little")
        channel.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, number)])
        made.close()

    for port in listen_on:
        listener = _socket.socket()
        listener.bind(("127.0.0.1", int(port)))
        listener.listen()
        send(listener)
    if not serve:
        channel.close()
    elif posix.fork():
        posix.wait()
        channel.close()
    else:
        try:
            if not posix.fork():  # twice, so that the command has no child that it did not make
                channel.settimeout(_LOOK_SECONDS)
                while True:
                    try:
                        family = channel.recv(1)[0]
                    except TimeoutError:
                        posix.kill(-1, 0)  # fails once nothing else is left in the sandbox
                        continue
                    try:
                        send(_socket.socket(family))
                    except OSError:
                        channel.send(b".")
        finally:
            posix._exit(0)


def become(argv: list[str]) -> None:
    with open("/proc/self/environ", "rb") as original:  # Python may have changed the locale
        env = dict(entry.partition(b"=")[::2] for entry in original.read().split(b"\0") if entry)
    for ignored_by_python in (_signal.SIGPIPE, _signal.SIGXFSZ):
        _signal.signal(ignored_by_python, _signal.SIG_DFL)
    posix.closerange(3, max(map(int, posix.listdir("/proc/self/fd"))) + 1)
    if "/" not in argv[0]:
        argv = ["/usr/bin/env", *argv]
    try:
        posix.execve(argv[0], argv, env)
    except OSError as error:
        print(f"{argv[0]}: {error.strerror}", file=sys.stderr)
        sys.exit(127 if isinstance(error, FileNotFoundError) else 126)
