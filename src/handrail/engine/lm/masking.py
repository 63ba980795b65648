"""Masks the secrets in what another extension sends to one of Handrail's models."""

import msgspec
from msgspec.structs import replace

from handrail.models.images import sendable
from handrail.policy.redaction import Redactor
from handrail.policy.redaction.nested import with_texts
from handrail.protocol.errors import UsageError
from handrail.protocol.messages import Image, Text, ToolCall, ToolResult, ToolSpec
from handrail.protocol.methods.lm import LmMessage

Part = Text | Image | ToolCall | ToolResult


def masked_message(message: LmMessage, redactor: Redactor) -> LmMessage:
    joined: list[Part] = []  # a secret may lie across two pieces of text
    for part in message.parts:
        if isinstance(part, Text) and joined and isinstance(last := joined[-1], Text):
            joined[-1] = Text(last.text + part.text)
        else:
            joined.append(part)
    return LmMessage(message.role, [_masked_part(part, redactor) for part in joined])


def masked_tool(tool: ToolSpec, redactor: Redactor) -> ToolSpec:
    parameters = with_texts(tool.parameters, redactor.mask)
    return ToolSpec(tool.name, redactor.mask(tool.description), parameters)


def _masked_part(part: Part, redactor: Redactor) -> Part:
    match part:
        case Text():
            return Text(redactor.mask(part.text))
        case Image():
            return sendable(part.data, "An image")
        case ToolResult():
            images = tuple(sendable(image.data, "An image") for image in part.images)
            return replace(part, text=redactor.mask(part.text), images=images)
        case ToolCall():
            try:
                arguments = with_texts(
                    msgspec.json.decode(part.arguments, type=dict), redactor.mask
                )
            except (msgspec.DecodeError, RecursionError):
                raise UsageError(f"The input of a call to {part.name} is not an object.") from None
            return ToolCall(part.id, part.name, msgspec.json.encode(arguments).decode())
