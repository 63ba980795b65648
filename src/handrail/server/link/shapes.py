"""The requests of `protocol/link.py`, as the server checks them."""

from typing import Annotated, Literal

from pydantic import Base64Bytes, Field

from handrail.models.images import MAX_IMAGE_BYTES, sendable
from handrail.protocol import link
from handrail.protocol.items import CallStatus
from handrail.protocol.messages import Image
from handrail.server.shapes import Body, Id, Text, View

_Prose = Annotated[Text, Field(max_length=link.MAX_CHARACTERS)]
_Label = Annotated[Text, Field(max_length=5000)]
_Standing = Annotated[dict[_Label, _Prose], Field(max_length=1000)]


class EditorImage(Body):
    type: Literal["image"]
    media_type: Annotated[Text, Field(max_length=100)]
    data: Annotated[Base64Bytes, Field(max_length=2 * MAX_IMAGE_BYTES)]


_Images = Annotated[list[EditorImage], Field(max_length=link.MAX_IMAGES)]


def checked(images: list[EditorImage]) -> tuple[Image, ...]:
    return tuple(sendable(image.data, "An image") for image in images)


class EditorWords(Body):
    text: _Prose
    context: _Prose
    images: _Images
    standing: _Standing


class EditorMessage(Body):
    agent: Id
    chat: Id | None
    words: EditorWords
    read_only: bool


class EditorWorking(Body):
    call: Id


class EditorResult(Body):
    call: Id
    text: _Prose
    is_error: bool
    images: _Images
    standing: _Standing
    steer: _Prose
    status: CallStatus
    summary: Annotated[Text, Field(max_length=link.MAX_LINE_CHARACTERS)]


class EditorAccepted(View):
    chat: str
    is_spent: bool


class EditorBill(View):
    input_tokens: int
    cached_input_tokens: int
    output_tokens: int
    cost_usd: float | None


class EditorStopped(View):
    chat: str
    bill: EditorBill
