"""Calls to the C library. `ctypes` itself would add a fifth to the cost of the whole sandbox."""

import sys

assert sys.platform == "linux"

import _ctypes  # noqa: E402
import posix  # noqa: E402


class _Function(_ctypes.CFuncPtr):
    _flags_ = _ctypes.FUNCFLAG_CDECL | _ctypes.FUNCFLAG_USE_ERRNO


class _Pointer(_ctypes._SimpleCData):  # type: ignore[type-arg]
    _type_ = "z"


_LIBC = _ctypes.dlopen(None)  # type: ignore[arg-type]


def call(name: str, *arguments: int | bytes) -> int:
    result: int = _Function(_ctypes.dlsym(_LIBC, name))(*arguments)
    if result < 0:
        raise OSError(_ctypes.get_errno(), f"{name}: {posix.strerror(_ctypes.get_errno())}")
    return result


def words(*numbers: int) -> bytes:
    """A struct of 64-bit fields."""
    return b"".join([number.to_bytes(8, "little", signed=number < 0) for number in numbers])


def sock_fprog(program: bytes) -> bytes:
    """It points into `program`, which must outlive it."""
    return words(len(program) // 8) + bytes(_Pointer(program))
