"""What a member may send to a provider.

A request is decoded into a shape that knows every field it allows, and is encoded again. So
nothing reaches the provider that is billed apart from tokens, chooses another model, or points to
something stored under the organization's key, and no provider can read a request otherwise than
the gateway did.
"""

import re
from typing import NamedTuple

import msgspec

from handrail.server.errors import Refusal
from handrail.server.gateway.bodies.anthropic import MessagesBody
from handrail.server.gateway.bodies.base import Body
from handrail.server.gateway.bodies.chat import ChatBody
from handrail.server.gateway.bodies.gemini import GeminiBody
from handrail.server.gateway.bodies.ollama import OllamaBody
from handrail.server.gateway.bodies.responses import ResponsesBody

_SHAPES: dict[str, type[Body]] = {
    "/v1/messages": MessagesBody,
    "/responses": ResponsesBody,
    "/chat/completions": ChatBody,
    "/api/chat": OllamaBody,
}
_GEMINI_PATH = re.compile(r"/v1beta/models/(.+):streamGenerateContent")
_LONGEST_FAULT = 200


class Asked(NamedTuple):
    body: Body
    size: int
    images: int


def read_request(path: str, document: bytes) -> Asked:
    in_path = _GEMINI_PATH.fullmatch(path)
    shape = GeminiBody if in_path else _SHAPES.get(path)
    if not shape:
        raise wrong_path()
    try:
        body = msgspec.json.decode(document, type=shape)
        images = body.vetted_images()
    except (ValueError, RecursionError) as error:
        raise Refusal(
            400,
            f"The gateway does not pass this request on: {str(error)[:_LONGEST_FAULT]}. It takes "
            "text, inline images and the client's own tools. Leave out the rest, or use a key "
            "of your own.",
        ) from None
    if in_path:
        if body.model:
            raise Refusal(400, "The path names the model. Leave it out of the body.")
        body.model = in_path[1]
    elif not body.stream:
        raise Refusal(400, 'The gateway only streams replies. Set "stream" to true.')
    return Asked(body, len(document), images)


def wrong_path() -> Refusal:
    return Refusal(404, "The gateway serves only the provider's path for streamed replies. Use it.")
