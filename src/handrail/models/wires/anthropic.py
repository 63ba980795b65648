"""Anthropic's Messages API."""

from typing import Any
from urllib.parse import urlencode

import msgspec
from msgspec import Raw, Struct

from handrail.models.draft import Block, Draft, Stop
from handrail.models.endpoint import Endpoint
from handrail.models.failures import stream_error
from handrail.models.families import THINKING_BUDGETS, family_of
from handrail.models.profile import Profile
from handrail.models.transport import fetch
from handrail.models.wires.base import Json, Prompt, Reports, Request, Wire, all_pages, encode
from handrail.protocol.messages import (
    AssistantMessage,
    Image,
    Reasoning,
    Text,
    ToolCall,
    ToolResult,
    Usage,
    UserMessage,
)
from handrail.protocol.settings import ModelSettings

_CACHED = {"type": "ephemeral"}
_SMALLEST_BUDGET = 1024
_STOPS: dict[str, Stop] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
}


class _Request(Request):
    path = "/v1/messages"
    needs_limit = True

    def __init__(self, profile: Profile, prompt: Prompt) -> None:
        adaptive, self.thinking_budget = _thinking(profile, prompt)
        # The mark on the system prompt serves other chats; the top-level one follows the history.
        system = {"type": "text", "text": prompt.system, "cache_control": _CACHED}
        tools = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in prompt.tools
        ]
        head = {
            "model": profile.name,
            "stream": True,
            "cache_control": _CACHED,
            **adaptive,
            "tools": tools or None,
            "system": [system] if prompt.system else None,
        }
        super().__init__(head, "messages")

    def tail(self, limit: int | None) -> Json:
        if not (budget := thinking_within(limit or 0, self.thinking_budget)):
            return {"max_tokens": limit}
        return {"max_tokens": limit, "thinking": {"type": "enabled", "budget_tokens": budget}}

    def add_user(self, message: UserMessage) -> None:
        self._add("user", [_block(part) for part in message.parts])

    def add_assistant(self, message: AssistantMessage) -> None:
        parts = [p for p in message.parts if not isinstance(p, Reasoning) or p.echo]
        self._add("assistant", [_block(part) for part in parts])

    def add_result(self, result: ToolResult) -> None:
        content = [_block(Text(result.text)), *map(_block, result.images)]
        block = {"type": "tool_result", "tool_use_id": result.call_id, "content": content}
        self._add("user", [{**block, "is_error": result.is_error}])

    def _add(self, role: str, blocks: list[Json]) -> None:
        self.append_to_turn(role, role, "content", blocks)


def thinking_within(limit: int, wanted: int) -> int:
    """The budget that an output limit leaves room for, or 0."""
    budget = min(wanted, limit * 3 // 4)
    if budget < _SMALLEST_BUDGET:
        return 0
    # Each change voids the cache, so it goes by halves.
    return budget if budget == wanted else 1 << budget.bit_length() - 1


def _thinking(profile: Profile, prompt: Prompt) -> tuple[Json, int]:
    """The members that ask for adaptive thinking, or else a budget of tokens."""
    family, effort = family_of(profile.name), prompt.effort
    if effort == "none" or not profile.facts().efforts:
        return {}, 0
    if family and not family.thinks_on_budget:
        thinking = {"type": "adaptive", "display": "summarized"}
        return {"thinking": thinking, "output_config": {"effort": effort} if effort else None}, 0
    return {}, THINKING_BUDGETS[effort or "none"]


def _block(part: Text | Image | Reasoning | ToolCall) -> Json:
    match part:
        case Text():
            return {"type": "text", "text": part.text}
        case Image():
            source = {"type": "base64", "media_type": part.media_type, "data": part.data}
            return {"type": "image", "source": source}
        case Reasoning(echo={"data": data}):
            return {"type": "redacted_thinking", "data": data}
        case Reasoning():
            return {"type": "thinking", "thinking": part.text, **(part.echo or {})}
        case ToolCall():
            arguments = Raw(part.arguments)
            return {"type": "tool_use", "id": part.id, "name": part.name, "input": arguments}


class _Delta(Struct):
    type: str = ""
    text: str = ""
    thinking: str = ""
    partial_json: str = ""
    signature: str = ""
    stop_reason: str | None = None


class _Event(Struct):
    type: str = ""
    index: int = 0
    message: Any = None
    content_block: Json = {}
    delta: _Delta | None = None
    usage: Json | None = None
    error: Any = None


_EVENT = msgspec.json.Decoder(_Event)


class _Reader:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._blocks: dict[int, Block] = {}
        self._counts: dict[str, int] = {}

    def read(self, event: bytes) -> None:
        read = _EVENT.decode(event)
        if read.error:
            raise stream_error(read.error)
        delta = read.delta or _Delta()
        match read.type:
            case "content_block_delta" if block := self._blocks.get(read.index):
                self._extend(block, delta)
            case "content_block_start":
                self._start(read.index, read.content_block)
            case "message_start" if isinstance(read.message, dict):
                self._count(msgspec.convert(read.message.get("usage"), Json | None))
            case "message_delta":
                self._count(read.usage)
                if delta.stop_reason:
                    self._draft.stop = _STOPS.get(delta.stop_reason, "end")
            case "message_stop":
                self._draft.closed = True

    def _start(self, index: int, start: Json) -> None:
        draft = self._draft
        match start.get("type"):
            case "text" | "thinking" as kind:
                block = draft.new_block("text" if kind == "text" else "reasoning")
                self._extend(block, msgspec.convert(start, _Delta))
            case "redacted_thinking":
                block = draft.new_block("reasoning")
                block.echo = {"data": start.get("data")}
            case "tool_use":
                block = draft.new_block("call")
                block.id, block.name = str(start.get("id") or ""), str(start.get("name") or "")
                if start.get("input"):
                    draft.write(block, encode(start["input"]).decode())
            case _:
                return
        self._blocks[index] = block

    def _extend(self, block: Block, delta: _Delta) -> None:
        self._draft.write(block, delta.text or delta.thinking or delta.partial_json)
        if delta.signature:
            block.echo = {"signature": delta.signature}

    def _count(self, usage: Json | None) -> None:
        """The counts are running totals, and `input_tokens` leaves out both cached kinds."""
        self._counts |= {name: n for name, n in (usage or {}).items() if isinstance(n, int)}
        count = self._counts.get
        read, written = count("cache_read_input_tokens", 0), count("cache_creation_input_tokens", 0)
        total = count("input_tokens", 0) + read + written
        self._draft.usage = Usage(total, read, count("output_tokens", 0))
        self._draft.cache_write_tokens = written


class _Listed(Struct):
    id: str
    lifecycle: str = "active"
    max_input_tokens: int | None = None
    max_tokens: int | None = None

    def facts(self) -> ModelSettings:
        return ModelSettings(
            context_window=self.max_input_tokens or None,
            max_output_tokens=self.max_tokens or None,
        )


class _Page(Struct):
    data: list[_Listed]
    has_more: bool = False
    last_id: str | None = None


async def _list_models(endpoint: Endpoint, seconds: float) -> Reports:
    async def page(cursor: str) -> tuple[list[_Listed], str | None]:
        query = urlencode({"limit": 1000, **({"after_id": cursor} if cursor else {})})
        found = await fetch(endpoint, f"/v1/models?{query}", _Page, seconds)
        return found.data, found.last_id if found.has_more else None

    return {m.id: m.facts() for m in await all_pages(page) if m.lifecycle != "retired"}


WIRE = Wire(_Request, _Reader, _list_models, images_in_results=True)
