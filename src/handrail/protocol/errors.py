"""Errors meant for a person. Each message names the cause and the next step."""


class HandrailError(Exception):
    """The work could not be done. `code` is the JSON-RPC error code."""

    code = -32000


class UsageError(HandrailError):
    """Bad arguments or configuration."""

    code = -32602


class ConflictError(HandrailError):
    """The request no longer fits the state: a busy chat, a closed approval, a reused id."""

    code = -32001


def cause_of(error: OSError | HandrailError) -> str:
    """As a sentence, without the number and the path that the system adds."""
    return f"{error.strerror}." if isinstance(error, OSError) else str(error)


def error_for(code: int, message: str) -> HandrailError:
    kinds = {kind.code: kind for kind in (UsageError, ConflictError)}
    return kinds.get(code, HandrailError)(message)
