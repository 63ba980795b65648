"""The part of OpenAI's Responses API that the gateway passes on."""

from typing import Literal

from msgspec import Raw
from msgspec.json import Decoder

from handrail.models.wires.base import Request
from handrail.server.gateway.bodies.base import ANY, Body, DataUrl, Shape, Tokens, parts_in


class _Part(Shape):
    type: Literal["input_text", "input_image", "output_text", "reasoning_text"]
    text: Raw = ANY
    annotations: Raw = ANY
    image_url: DataUrl | None = None
    detail: Raw = ANY


_PARTS: Decoder[list[_Part] | None] = Decoder(list[_Part] | None)


class _Item(Shape):
    type: Literal["message", "reasoning", "function_call", "function_call_output"] | None = None
    role: Raw = ANY
    id: str | None = None
    status: Raw = ANY
    phase: Raw = ANY
    summary: Raw = ANY
    content: str | list[_Part] | None = None
    encrypted_content: str | None = None
    call_id: Raw = ANY
    name: Raw = ANY
    arguments: str | None = None
    output: Raw = ANY

    def __post_init__(self) -> None:
        held = self.content or self.encrypted_content or self.arguments or len(self.output)
        if self.id is not None and not (held and self.type):
            raise ValueError("An item that only points to a stored one")


class _Tool(Shape):
    type: Literal["function"]
    name: Raw
    description: Raw = ANY
    parameters: Raw = ANY
    strict: Raw = ANY


class _Reasoning(Shape):
    effort: Raw = ANY
    summary: Raw = ANY


class ResponsesBody(Body, kw_only=True):
    store: bool | None = None
    prompt_cache_key: Raw = ANY
    tools: list[_Tool] | None = None
    tool_choice: Literal["auto", "none", "required"] | None = None
    parallel_tool_calls: Raw = ANY
    reasoning: _Reasoning | None = None
    include: list[Literal["reasoning.encrypted_content"]] | None = None
    instructions: str | None = None
    input: str | list[_Item]
    max_output_tokens: Tokens | None = None
    text: Raw = ANY
    temperature: Raw = ANY
    top_p: Raw = ANY

    @property
    def limit(self) -> int | None:
        return self.max_output_tokens

    def vetted_images(self) -> int:
        items = self.input if isinstance(self.input, list) else ()
        lists = [item.content for item in items if isinstance(item.content, list)]
        lists += (parts_in(item.output, _PARTS) for item in items)
        return sum(bool(part.image_url) for parts in lists for part in parts)

    def finish(self, limit: int | None, codec: Request) -> None:
        self.store = False  # what is stored under the shared key is open to all who use it
        self.max_output_tokens = limit
