"""The part of Anthropic's Messages API that the gateway passes on."""

from typing import Literal

from msgspec import Raw

from handrail.models.wires.anthropic import thinking_within
from handrail.models.wires.base import Request
from handrail.server.gateway.bodies.base import ANY, Body, CacheMark, Shape, Tokens


class _Source(Shape):
    type: Literal["base64"]
    media_type: Raw
    data: Raw


class _Block(Shape):
    type: Literal["text", "image", "thinking", "redacted_thinking", "tool_use", "tool_result"]
    text: Raw = ANY
    source: _Source | None = None
    thinking: Raw = ANY
    signature: Raw = ANY
    data: Raw = ANY
    id: Raw = ANY
    name: Raw = ANY
    input: Raw = ANY
    tool_use_id: Raw = ANY
    content: "str | list[_Block] | None" = None
    is_error: Raw = ANY
    cache_control: CacheMark | None = None


class _Message(Shape):
    role: Raw
    content: str | list[_Block]


class _Tool(Shape, kw_only=True):
    type: Literal["custom"] | None = None
    name: Raw
    description: Raw = ANY
    input_schema: Raw
    cache_control: CacheMark | None = None


class _Thinking(Shape):
    type: Raw
    budget_tokens: Tokens | None = None
    display: Raw = ANY


class _Output(Shape):
    effort: Raw = ANY
    format: Raw = ANY


class MessagesBody(Body, kw_only=True):
    cache_control: CacheMark | None = None
    output_config: _Output | None = None
    tools: list[_Tool] | None = None
    tool_choice: Raw = ANY
    system: str | list[_Block] | None = None
    messages: list[_Message]
    max_tokens: Tokens
    thinking: _Thinking | None = None
    stop_sequences: Raw = ANY
    temperature: Raw = ANY
    top_p: Raw = ANY

    @property
    def limit(self) -> int:
        return self.max_tokens

    def vetted_images(self) -> int:
        return sum(_images(message.content) for message in self.messages)

    @property
    def thinking_budget(self) -> int:
        return (self.thinking and self.thinking.budget_tokens) or 0

    def finish(self, limit: int | None, codec: Request) -> None:
        if not limit or limit == self.max_tokens:
            return
        self.max_tokens = limit
        if self.thinking and self.thinking_budget:
            self.thinking.budget_tokens = thinking_within(limit, self.thinking_budget)
            if not self.thinking.budget_tokens:
                self.thinking = None


def _images(content: str | list[_Block] | None) -> int:
    blocks = content if isinstance(content, list) else ()
    return sum(1 if block.source else _images(block.content) for block in blocks)
