"""Chat Completions requests, as llama.cpp, LM Studio, vLLM and most hosted services take them."""

import re
from dataclasses import replace

from msgspec import Struct

from handrail.models.addresses import is_loopback
from handrail.models.endpoint import Endpoint
from handrail.models.failures import Failure
from handrail.models.profile import Profile
from handrail.models.transport import fetch
from handrail.models.wires.base import Json, Prompt, Reports, Request, Wire, data_url
from handrail.models.wires.chat_stream import ChatReader
from handrail.protocol.messages import (
    AssistantMessage,
    Image,
    Reasoning,
    Text,
    ToolCall,
    ToolResult,
    ToolSpec,
    UserMessage,
)
from handrail.protocol.settings import ModelSettings

_PROBE_SECONDS = 3.0


class ChatRequest(Request):
    path = "/chat/completions"

    def __init__(self, profile: Profile, prompt: Prompt) -> None:
        head: Json = {
            "model": profile.name,
            "stream": True,
            "stream_options": {"include_usage": True},
            "tools": [function_tool(tool) for tool in prompt.tools] or None,
            **self.options(profile, prompt),
        }
        if prompt.reply_schema:
            schema = {"name": "reply", "schema": prompt.reply_schema}
            head["response_format"] = {"type": "json_schema", "json_schema": schema}
        super().__init__(head, "messages")
        self._model = profile.name
        # DeepSeek refuses a turn with calls that lacks the field, even one from another model.
        self._needs_reasoning_field = profile.name.startswith("deepseek-")
        if prompt.system:
            self.append({"role": "system", "content": prompt.system})

    def options(self, profile: Profile, prompt: Prompt) -> Json:
        return {"reasoning_effort": prompt.effort}

    def tail(self, limit: int | None) -> Json:
        if not limit:
            return {}
        # OpenAI's reasoning models refuse the older name; many other servers know only that one.
        renamed = re.match(r"gpt-[5-9]|o\d", self._model)
        return {"max_completion_tokens" if renamed else "max_tokens": limit}

    def add_user(self, message: UserMessage) -> None:
        texts = [part.text for part in message.parts if isinstance(part, Text)]
        if len(texts) == len(message.parts):
            self.append({"role": "user", "content": "\n\n".join(texts)})
        else:
            self.append({"role": "user", "content": [_content(part) for part in message.parts]})

    def add_assistant(self, message: AssistantMessage) -> None:
        item: Json = {"role": "assistant", "content": message.text}
        if calls := message.calls:
            item["tool_calls"] = [_call_item(call) for call in calls]
            if self._needs_reasoning_field:
                item["reasoning_content"] = ""
        for part in message.parts:
            if isinstance(part, Reasoning) and part.echo:
                item[part.echo["field"]] = part.echo.get("value", part.text)
        self.append(item)

    def add_result(self, result: ToolResult) -> None:
        self.append({"role": "tool", "tool_call_id": result.call_id, "content": result.text})


def _call_item(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": call.arguments}
    return {"id": call.id, "type": "function", "function": function, **(call.echo or {})}


def function_tool(tool: ToolSpec) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def _content(part: Text | Image) -> Json:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    return {"type": "image_url", "image_url": {"url": data_url(part)}}


class _Listed(Struct):
    id: str
    context_length: int | None = None
    context_window: int | None = None
    max_model_len: int | None = None


class _Listing(Struct):
    data: list[_Listed]


async def list_models(endpoint: Endpoint, seconds: float) -> Reports:
    listing = await fetch(endpoint, "/models", _Listing, seconds)
    return {
        m.id: ModelSettings(context_window=m.context_length or m.context_window or m.max_model_len)
        for m in listing.data
    }


class _Slot(Struct):
    n_ctx: int = 0


class _Props(Struct):
    default_generation_settings: _Slot
    chat_template_caps: Json = {}
    modalities: Json = {}


async def _describe(endpoint: Endpoint, name: str, chosen: ModelSettings) -> ModelSettings:
    """llama-server drops tools without a word if its template has none, so it must be asked."""
    self_hosted = endpoint.url.startswith("http:") or is_loopback(endpoint.url)
    if not self_hosted or (chosen.tools == "native" and chosen.context_window):
        return ModelSettings()
    url = endpoint.url.removesuffix("/v1")
    # Other servers refuse, and working out why would hold up the first request.
    root = replace(endpoint, url=url, refusal=lambda *_: Failure("missing", "has no /props"))
    try:
        props = await fetch(root, "/props", _Props, _PROBE_SECONDS)
    except Failure:
        return ModelSettings()
    return ModelSettings(
        context_window=props.default_generation_settings.n_ctx or None,
        images=props.modalities.get("vision"),
        tools="text" if props.chat_template_caps.get("supports_tools") is False else None,
        constrained=True,
    )


WIRE = Wire(ChatRequest, ChatReader, list_models, _describe)
