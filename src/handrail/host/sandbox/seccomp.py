"""A filter for the system calls that namespaces and Landlock leave open."""

import errno
import functools
import os
import socket
import struct
import sys
from collections.abc import Iterator, Sequence
from typing import Literal

from handrail.protocol.errors import HandrailError

assert sys.platform == "linux"

_X86_64 = {
    "socket": 41, "socketpair": 53, "sendto": 44, "sendmsg": 46, "sendmmsg": 307, "mount": 165,
    "umount2": 166, "pivot_root": 155, "add_key": 248, "request_key": 249, "keyctl": 250,
    "shmget": 29, "semget": 64, "msgget": 68, "seccomp": 317, "open": 2, "creat": 85, "openat": 257,
    "mkdir": 83, "mkdirat": 258, "mknod": 133, "mknodat": 259, "link": 86, "linkat": 265,
    "symlink": 88, "symlinkat": 266, "rename": 82, "renameat": 264, "renameat2": 316,
    "unlink": 87, "unlinkat": 263,
}  # fmt: skip
_GENERIC = {
    "socket": 198, "socketpair": 199, "sendto": 206, "sendmsg": 211, "sendmmsg": 269, "mount": 40,
    "umount2": 39, "pivot_root": 41, "add_key": 217, "request_key": 218, "keyctl": 219,
    "shmget": 194, "semget": 190, "msgget": 186, "seccomp": 277, "openat": 56, "mkdirat": 34,
    "mknodat": 33, "linkat": 37, "symlinkat": 36, "renameat": 38, "renameat2": 276, "unlinkat": 35,
}  # fmt: skip
_EVERYWHERE = {
    "io_uring_setup": 425, "open_tree": 428, "move_mount": 429, "fsopen": 430, "fsmount": 432,
    "fspick": 433, "mount_setattr": 442, "open_tree_attr": 467, "openat2": 437,
}  # fmt: skip
_MACHINES = {  # with their AUDIT_ARCH values; all are little-endian
    "x86_64": (0xC000003E, _X86_64),
    "aarch64": (0xC00000B7, _GENERIC),
    "riscv64": (0xC00000F3, _GENERIC),
}
_REFUSED = (
    "add_key", "request_key", "keyctl",  # the kernel's key rings
    "io_uring_setup",  # it makes sockets without a system call
    # In a user namespace of its own a command could otherwise shed the mounts that hold it.
    "mount", "umount2", "pivot_root", "open_tree", "open_tree_attr", "move_mount", "fsopen",
    "fsmount", "fspick", "mount_setattr",
)  # fmt: skip
_MAKING = (
    "creat", "mkdir", "mkdirat", "mknod", "mknodat", "link", "linkat", "symlink", "symlinkat",
    "rename", "renameat", "renameat2",
)  # fmt: skip

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW, _REFUSE, _KILL = 0x7FFF0000, 0x00050000 | errno.EPERM, 0x80000000
_NOTIFY, _UNKNOWN = 0x7FC00000, 0x00050000 | errno.ENOSYS
_NUMBER_AT, _MACHINE_AT, _ARGUMENTS_AT = 0, 4, 16  # in struct seccomp_data
_X32_CALLS = 0x40000000
_WHOLE, _SOCKET_TYPE = 0xFFFFFFFF, 0xF

Internet = Literal["all", "tcp", "none"]
_Condition = tuple[int, int, int]  # an argument's place, a mask and the value that is left
_Rule = tuple[str, list[_Condition], int]


def build_filter(internet: Internet, unix_sockets: bool, also_refused: Sequence[str] = ()) -> bytes:
    """Classic BPF. The arguments say which sockets can be made, as something else confines them."""
    refused: list[_Rule] = [(call, [], _REFUSE) for call in also_refused]
    return _compile([*refused, *_rules(internet, unix_sockets)])


@functools.cache
def clerk_filter(also_removing: bool) -> bytes:
    """Hands the calls that make a name to `inside/clerk.py`."""
    calls = (*_MAKING, "unlink", "unlinkat") if also_removing else _MAKING
    rules: list[_Rule] = [(call, [], _NOTIFY) for call in calls]
    for call, place in (("open", 1), ("openat", 2)):
        rules.append((call, [(place, os.O_CREAT, os.O_CREAT)], _NOTIFY))
    rules.append(("openat2", [], _UNKNOWN))  # a filter cannot see its flags; callers use `openat`
    return _compile([rule for rule in rules if rule[0] in call_numbers()])


def call_numbers() -> dict[str, int]:
    return _this_machine()[1] | _EVERYWHERE


def _this_machine() -> tuple[int, dict[str, int]]:
    machine = os.uname().machine
    if machine not in _MACHINES or sys.maxsize < 2**32:
        raise HandrailError(f"there is no system call filter for this Python on {machine}.")
    return _MACHINES[machine]


def _compile(rules: Sequence[_Rule]) -> bytes:
    audit_value, numbers = _this_machine()[0], call_numbers()
    program = [
        (_LOAD, 0, 0, _MACHINE_AT),
        (_IF_EQUAL, 1, 0, audit_value),  # 32-bit programs number their calls differently
        (_RETURN, 0, 0, _KILL),
        (_LOAD, 0, 0, _NUMBER_AT),
        (_IF_AT_LEAST, 0, 1, _X32_CALLS),
        (_RETURN, 0, 0, _REFUSE),
    ]
    for call, conditions, action in rules:
        steps = [(_RETURN, 0, 0, action)]
        for place, mask, value in conditions:
            load = (_LOAD, 0, 0, _ARGUMENTS_AT + 8 * place)
            steps = [load, (_AND, 0, 0, mask), (_IF_EQUAL, 0, len(steps), value), *steps]
        program += [(_LOAD, 0, 0, _NUMBER_AT), (_IF_EQUAL, 0, len(steps), numbers[call]), *steps]
    program.append((_RETURN, 0, 0, _ALLOW))
    return b"".join(struct.pack("=HBBI", *step) for step in program)


def _rules(internet: Internet, unix_sockets: bool) -> Iterator[_Rule]:
    """The first that matches decides."""
    unix = (0, _WHOLE, socket.AF_UNIX)
    for family in (socket.AF_INET, socket.AF_INET6):
        if internet == "all":
            yield "socket", [(0, _WHOLE, family)], _ALLOW
        for protocol in (0, socket.IPPROTO_TCP) if internet == "tcp" else ():
            stream = (1, _SOCKET_TYPE, socket.SOCK_STREAM)
            yield "socket", [(0, _WHOLE, family), stream, (2, _WHOLE, protocol)], _ALLOW
    if internet == "tcp":  # Fast Open connects without `connect`
        for call, place in (("sendto", 3), ("sendmsg", 2), ("sendmmsg", 3)):
            yield call, [(place, socket.MSG_FASTOPEN, socket.MSG_FASTOPEN)], _REFUSE
    # This is how programs list the network interfaces.
    yield "socket", [(0, _WHOLE, socket.AF_NETLINK), (2, _WHOLE, socket.NETLINK_ROUTE)], _ALLOW
    if unix_sockets:
        yield "socket", [unix], _ALLOW
        yield "socketpair", [unix], _ALLOW
    for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):  # a datagram pair can send anywhere
        yield "socketpair", [unix, (1, _SOCKET_TYPE, kind)], _ALLOW
    for call in ("socket", "socketpair", *_REFUSED):
        yield call, [], _REFUSE
