"""What goes into a run and passes between its nodes: JSON of a bounded size and depth."""

from typing import Annotated, Any

import msgspec
from pydantic import Field

from handrail.policy.redaction import Redactor
from handrail.policy.redaction.nested import with_texts
from handrail.protocol.errors import HandrailError
from handrail.server.shapes import Body, Line, Text

MOST_BYTES = 1_000_000
_MOST_DEPTH = 64


class Call(Body):
    """What a workflow is called with."""

    user_prompt: Annotated[Text, Field(max_length=MOST_BYTES)] = ""
    system_prompt: Annotated[Text, Field(max_length=MOST_BYTES)] = ""
    session_id: Line = ""
    variables: dict[str, Any] = {}


def packed(value: Any, what: str) -> bytes:
    """`what` names the value in a refusal, as in "Its output"."""
    level = [value]
    for _ in range(_MOST_DEPTH + 1):
        level = [part for outer in level for part in _parts(outer)]
        if not level:
            break
    else:
        raise HandrailError(f"{what} is nested over {_MOST_DEPTH} levels deep. Flatten it.")
    try:
        data = msgspec.json.encode(value)
    except UnicodeEncodeError:
        data = msgspec.json.encode(with_texts(value, whole))
    if len(data) > MOST_BYTES:
        raise HandrailError(f"{what} is over {MOST_BYTES:,} bytes. Make it smaller.")
    return data


def unpacked(data: bytes | None) -> Any:
    return msgspec.json.decode(data) if data else None


def whole(text: str) -> str:
    """Without halves of surrogate pairs, as JavaScript leaves them where it cuts an emoji."""
    return text.encode(errors="replace").decode()


def masked(value: Any, redactor: Redactor) -> Any:
    return with_texts(value, lambda text: redactor.mask(whole(text)))


def merged(outputs: dict[str, Any]) -> Any:
    """One node's output as it is, and those of several as an object by id."""
    return next(iter(outputs.values())) if len(outputs) == 1 else outputs


def _parts(value: Any) -> Any:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
