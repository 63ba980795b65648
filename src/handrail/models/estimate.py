"""Token counts where the provider has given none."""

from collections.abc import Callable, Iterable

from handrail.models.draft import Draft
from handrail.protocol.messages import (
    Image,
    Message,
    Reasoning,
    Text,
    ToolCall,
    ToolResult,
    ToolSpec,
    Usage,
)

BYTES_A_TOKEN = 4
_FRAME_TOKENS = 16  # role, id and markers
_TOKENS_AN_IMAGE = 1500
_MOST_TOKENS_A_SECOND = 300  # of reasoning that is not streamed
_TOKENS_AFTER_HANGING_UP = 2000


def estimated_usage(draft: Draft, input_tokens: Callable[[], int]) -> Usage:
    written = sum(text_tokens(block.text) for block in draft.blocks.values())
    if not written:
        return draft.usage
    read = draft.usage.input_tokens or input_tokens()
    return Usage(read, draft.usage.cached_input_tokens, written)


def usage_at_most(reserved: Usage, draft: Draft, seconds: float) -> Usage:
    """What an attempt without a final count may have used, in the `seconds` that it lasted."""
    seen = draft.usage
    written = BYTES_A_TOKEN * sum(text_tokens(block.text) for block in draft.blocks.values())
    output = written + int(seconds * _MOST_TOKENS_A_SECOND) + _TOKENS_AFTER_HANGING_UP
    output = max(seen.output_tokens, min(reserved.output_tokens, output))
    return Usage(seen.input_tokens or reserved.input_tokens, 0, output)


def fixed_tokens(system: str, tools: Iterable[ToolSpec]) -> int:
    specs = (f"{tool.name}{tool.description}{tool.parameters}" for tool in tools)
    return text_tokens(system) + sum(text_tokens(spec) + _FRAME_TOKENS for spec in specs)


def message_tokens(message: Message) -> int:
    if isinstance(message, ToolResult):
        return _FRAME_TOKENS + text_tokens(message.text) + _TOKENS_AN_IMAGE * len(message.images)
    return _FRAME_TOKENS + sum(map(_part_tokens, message.parts))


def text_tokens(text: str) -> int:
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    return -(-size // BYTES_A_TOKEN)


def _part_tokens(part: Text | Image | Reasoning | ToolCall) -> int:
    if isinstance(part, ToolCall):
        return _FRAME_TOKENS + text_tokens(part.name + part.arguments)
    return _TOKENS_AN_IMAGE if isinstance(part, Image) else text_tokens(part.text)
