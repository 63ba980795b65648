"""Tools for a model that has none of its own: described in the prompt, and called in text."""

from collections.abc import Callable, Sequence

from msgspec import Raw, structs

from handrail.models.draft import Part
from handrail.models.text_calls import CALL_CLOSE, CALL_OPEN, RESULT_OPEN, CallParser
from handrail.models.wires.base import Json, Prompt, encode
from handrail.protocol.messages import (
    AssistantMessage,
    Message,
    Reasoning,
    Text,
    ToolCall,
    ToolResult,
    ToolSpec,
    UserMessage,
)

_TAGGED_RULES = f"""\
To use a tool, end your reply with a call on lines of its own, outside any code fence:
{CALL_OPEN}
{{"name": "TOOL NAME", "arguments": {{"ARGUMENT": "VALUE"}}}}
{CALL_CLOSE}
Write nothing after your calls: the results come in the next message. \
When the work is done, reply without a call."""

_CONSTRAINED_RULES = """\
Each reply of yours is one JSON object. To use a tool, reply with
{"name": "TOOL NAME", "arguments": {"ARGUMENT": "VALUE"}}
and the result comes in the next message. When the work is done, reply with
{"answer": "YOUR MESSAGE TO THE USER"}"""


class TextTools:
    """If `constrained`, the server holds each reply to a schema: one valid call, or an answer."""

    _rules = _TAGGED_RULES

    def __init__(self, tools: Sequence[ToolSpec], constrained: bool) -> None:
        self._tools = tools
        self._constrained = constrained and bool(tools)

    def prompt(self, prompt: Prompt) -> Prompt:
        if not self._tools:
            return prompt
        listing = "\n".join(
            f"- {tool.name}: {tool.description}\n  Arguments: {_outline(tool.parameters)}"
            for tool in self._tools
        )
        rules = _CONSTRAINED_RULES if self._constrained else self._rules
        return structs.replace(
            prompt,
            system=f"{prompt.system}\n\n# Tools\n{listing}\n\n{rules}".lstrip(),
            tools=(),
            reply_schema=self._reply_schema() if self._constrained else None,
        )

    def parser(self, show: Callable[[str], None]) -> CallParser:
        return CallParser({tool.name for tool in self._tools}, self._constrained, show)

    def as_text(self, message: Message) -> Message:
        if isinstance(message, ToolResult):
            outcome = ' error="true"' if message.is_error else ""
            text = f'{RESULT_OPEN} name="{message.name}"{outcome}>\n{message.text}\n</tool_result>'
            return UserMessage([Text(text), *message.images])
        if isinstance(message, AssistantMessage):
            parts: list[Part] = [part for part in message.parts if isinstance(part, Reasoning)]
            return AssistantMessage([*parts, Text(self._written(message))], message.model)
        return message

    def _written(self, message: AssistantMessage) -> str:
        """Earlier replies are the examples that a small model follows, so they keep the rules."""
        calls = [_call_json(call) for call in message.calls]
        if self._constrained:
            return "\n".join(calls) or encode({"answer": message.text}).decode()
        return "\n".join([message.text.rstrip(), *map(self._tagged, calls)]).lstrip("\n")

    def _tagged(self, call: str) -> str:
        return f"{CALL_OPEN}\n{call}\n{CALL_CLOSE}"

    def _reply_schema(self) -> Json:
        calls = [
            _object({"name": {"type": "string", "enum": [t.name]}, "arguments": t.parameters})
            for t in self._tools
        ]
        return {"anyOf": [*calls, _object({"answer": {"type": "string"}})]}


def _outline(schema: Json) -> str:
    """A schema in the notation of TypeScript, which small models follow better in fewer tokens."""
    if "properties" in schema:
        required = schema.get("required", ())
        members = (
            f'"{name}"{"" if name in required else "?"}: {_outline(member)}'
            for name, member in schema["properties"].items()
        )
        outline = f"{{{', '.join(members)}}}"
    elif "enum" in schema:
        outline = " | ".join(encode(value).decode() for value in schema["enum"])
    elif "items" in schema:
        outline = f"Array<{_outline(schema['items'])}>"
    elif isinstance(schema.get("type"), str):
        outline = schema["type"]
    else:
        return encode(schema).decode()
    return f"{outline} /* {schema['description']} */" if "description" in schema else outline


def _call_json(call: ToolCall) -> str:
    return encode({"name": call.name, "arguments": Raw(call.arguments)}).decode()


def _object(properties: Json) -> Json:
    required = list(properties)
    closed = {"additionalProperties": False}
    return {"type": "object", "properties": properties, "required": required, **closed}
