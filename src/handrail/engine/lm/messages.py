"""Between Handrail's messages and those of VS Code, where a result is part of a user's message."""

from collections.abc import Iterator, Sequence

from handrail.models.estimate import text_tokens
from handrail.protocol.errors import UsageError
from handrail.protocol.messages import (
    AssistantMessage,
    Image,
    Message,
    Reasoning,
    Text,
    ToolCall,
    ToolResult,
    ToolSpec,
    UserMessage,
)
from handrail.protocol.methods.lm import LmMessage


def for_editor(system: str, messages: Sequence[Message]) -> list[LmMessage]:
    """The stable API has no system role. Two user turns are joined: some providers refuse them."""
    turns = [LmMessage("user", [Text(system)])] if system else []
    for message in messages:
        if isinstance(message, AssistantMessage):
            parts = (part for part in message.parts if not isinstance(part, Reasoning))
            turns.append(LmMessage("assistant", list(parts)))
        elif isinstance(message, ToolResult):
            if not isinstance(turns[-1].parts[-1], ToolResult):
                turns.append(LmMessage("user", []))
            turns[-1].parts.append(message)
        elif turns and turns[-1].role == "user" and not isinstance(turns[-1].parts[-1], ToolResult):
            turns[-1].parts += [Text("\n\n"), *message.parts]
        else:
            turns.append(LmMessage("user", list(message.parts)))
    return turns


def words_of(messages: Sequence[LmMessage], tools: Sequence[ToolSpec]) -> str:
    parts = (part for message in messages for part in message.parts if not isinstance(part, Image))
    said = (part.arguments if isinstance(part, ToolCall) else part.text for part in parts)
    return "\n".join([*said, *(f"{t.name} {t.description} {t.parameters}" for t in tools)])


def size_of(messages: Sequence[LmMessage], tools: Sequence[ToolSpec]) -> int:
    return text_tokens(words_of(messages, tools))


def from_editor(messages: Sequence[LmMessage]) -> tuple[str, list[Message]]:
    """The system prompt, and the rest with each call's result behind it, in call order."""
    system = (p for m in messages if m.role == "system" for p in m.parts if isinstance(p, Text))
    converted = list(_in_order([message for message in messages if message.role != "system"]))
    if not converted:
        raise UsageError("The request has no message. Send at least one.")
    return "\n\n".join(part.text for part in system), converted


def _in_order(messages: Sequence[LmMessage]) -> Iterator[Message]:
    results: dict[str, list[ToolResult]] = {}  # ids need not be unique in a chat
    for part in (part for message in messages for part in message.parts):
        if isinstance(part, ToolResult):
            results.setdefault(part.call_id, []).append(part)
    for message in messages:
        if message.role == "user":
            if shown := [part for part in message.parts if isinstance(part, Text | Image)]:
                yield UserMessage(shown)
            continue
        reply = AssistantMessage([p for p in message.parts if isinstance(p, Text | ToolCall)], "")
        yield reply
        for call in reply.calls:
            if not results.get(call.id):
                raise UsageError(f"The tool call {call.id[:100]!r} has no result. Send one.")
            yield results[call.id].pop(0)
    if stray := next((call_id for call_id, left in results.items() if left), None):
        raise UsageError(f"The tool result {stray[:100]!r} answers no call. Leave it out.")
