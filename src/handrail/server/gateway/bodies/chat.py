"""The part of Chat Completions, with OpenRouter's additions, that the gateway passes on."""

from typing import Literal

from msgspec import Raw
from msgspec.json import Decoder

from handrail.models.wires.base import Request
from handrail.server.gateway.bodies.base import (
    ANY,
    Body,
    CacheMark,
    DataUrl,
    Shape,
    Tokens,
    parts_in,
)


class _Picture(Shape):
    url: DataUrl
    detail: Raw = ANY


class _Part(Shape):
    type: Literal["text", "image_url"]
    text: Raw = ANY
    image_url: _Picture | None = None
    cache_control: CacheMark | None = None


_PARTS: Decoder[list[_Part] | None] = Decoder(list[_Part] | None)


class _Message(Shape):
    role: Raw
    tool_call_id: Raw = ANY
    content: Raw = ANY
    tool_calls: Raw = ANY
    reasoning_content: Raw = ANY
    reasoning: Raw = ANY
    reasoning_details: Raw = ANY
    name: Raw = ANY


class _Tool(Shape):
    type: Literal["function"]
    function: Raw


class _Reasoning(Shape):
    effort: Raw = ANY


class ChatBody(Body, kw_only=True):
    stream_options: Raw = ANY
    tools: list[_Tool] | None = None
    tool_choice: Raw = ANY
    parallel_tool_calls: Raw = ANY
    reasoning_effort: Raw = ANY
    reasoning: _Reasoning | None = None
    modalities: list[Literal["image", "text"]] | None = None
    cache_control: CacheMark | None = None
    response_format: Raw = ANY
    messages: list[_Message]
    max_tokens: Tokens | None = None
    max_completion_tokens: Tokens | None = None
    stop: Raw = ANY
    temperature: Raw = ANY
    top_p: Raw = ANY

    @property
    def limit(self) -> int | None:
        return self.max_completion_tokens or self.max_tokens

    def vetted_images(self) -> int:
        lists = (parts_in(message.content, _PARTS) for message in self.messages)
        return sum(bool(part.image_url) for parts in lists for part in parts)

    def finish(self, limit: int | None, codec: Request) -> None:
        self.stream_options = Raw(b'{"include_usage":true}')
        # Under the name that this model heeds, whichever the client used.
        limits = codec.tail(limit)
        self.max_tokens = limits.get("max_tokens")
        self.max_completion_tokens = limits.get("max_completion_tokens")
