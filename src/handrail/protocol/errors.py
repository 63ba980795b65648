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


class SetupError(UsageError):
    """There is no model or no usable key, which `handrail setup` mends."""

    code = -32003


class KeyRefusedError(HandrailError):
    """A provider did not take the user's own key."""

    code = -32004


class OutputLimitError(HandrailError):
    """The model's replies keep being cut off."""

    code = -32005


STEP_LIMIT = -32006  # the code of a pause, which only the result of a task can have


def cause_of(error: OSError | HandrailError) -> str:
    """As a sentence, without the number and the path that the system adds."""
    return f"{error.strerror}." if isinstance(error, OSError) else str(error)


def error_for(code: int | None, message: str) -> HandrailError:
    kinds = (UsageError, ConflictError, SetupError, KeyRefusedError, OutputLimitError)
    return next((kind for kind in kinds if kind.code == code), HandrailError)(message)
