"""The part of Ollama's chat API that the gateway passes on."""

from msgspec import Raw, field

from handrail.models.wires.base import Request
from handrail.server.gateway.bodies.base import ANY, Body, Shape, Tokens


class _Message(Shape):
    role: Raw
    content: Raw = ANY
    images: list[Raw] | None = None
    thinking: Raw = ANY
    tool_calls: Raw = ANY
    tool_name: Raw = ANY
    tool_call_id: Raw = ANY


class _Options(Shape):
    num_ctx: Tokens | None = None
    num_predict: Tokens | None = None
    stop: Raw = ANY
    temperature: Raw = ANY
    top_p: Raw = ANY


class OllamaBody(Body, kw_only=True):
    truncate: Raw = ANY
    shift: Raw = ANY
    think: Raw = ANY
    format: Raw = ANY
    tools: Raw = ANY
    messages: list[_Message]
    options: _Options = field(default_factory=_Options)

    @property
    def limit(self) -> int | None:
        return self.options.num_predict

    def vetted_images(self) -> int:
        return sum(len(message.images or ()) for message in self.messages)

    def finish(self, limit: int | None, codec: Request) -> None:
        # One window for all members: Ollama loads the model again for each other one.
        self.options.num_ctx = codec.tail(limit)["options"]["num_ctx"]
        self.options.num_predict = limit
