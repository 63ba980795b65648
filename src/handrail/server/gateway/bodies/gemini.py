"""The part of Google's Gemini API that the gateway passes on."""

from typing import Annotated, Literal

from msgspec import Meta, Raw, field

from handrail.models.wires.base import Request
from handrail.server.gateway.bodies.base import ANY, Body, Shape, Tokens


class _Camel(Shape, rename="camel"):
    pass


class _Blob(_Camel):
    mime_type: Annotated[str, Meta(pattern=r"\Aimage/")]  # sound and video have other prices
    data: Raw


class _Result(_Camel, kw_only=True):
    id: Raw = ANY
    name: Raw
    response: Raw


class _Part(_Camel):
    text: Raw = ANY
    thought: Raw = ANY
    inline_data: _Blob | None = None
    function_call: Raw = ANY
    function_response: _Result | None = None
    thought_signature: Raw = ANY


class _Content(_Camel, kw_only=True):
    role: Raw = ANY
    parts: list[_Part]


class _Tool(_Camel):
    function_declarations: Raw


class _Generation(_Camel):
    response_modalities: list[Literal["TEXT", "IMAGE"]] | None = None
    thinking_config: Raw = ANY
    max_output_tokens: Tokens | None = None
    stop_sequences: Raw = ANY
    temperature: Raw = ANY
    top_p: Raw = ANY


class GeminiBody(Body, kw_only=True, rename="camel"):
    """The path names the model and asks for a stream."""

    tools: list[_Tool] | None = None
    system_instruction: _Content | None = None
    contents: list[_Content]
    generation_config: _Generation = field(default_factory=_Generation)

    @property
    def limit(self) -> int | None:
        return self.generation_config.max_output_tokens

    def vetted_images(self) -> int:
        contents = filter(None, [self.system_instruction, *self.contents])
        return sum(bool(part.inline_data) for content in contents for part in content.parts)

    def finish(self, limit: int | None, codec: Request) -> None:
        self.model, self.stream = "", None
        self.generation_config.max_output_tokens = limit
