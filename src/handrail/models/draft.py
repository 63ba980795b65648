"""A reply while it streams in, in terms that every wire format shares."""

import os
from collections.abc import Callable, Hashable
from typing import Any, Literal

import msgspec
from msgspec import Struct

from handrail.models.failures import MEGABYTE, too_large
from handrail.protocol.messages import Image, Reasoning, Text, ToolCall, Usage

Stop = Literal["end", "length", "refusal"]
Part = Text | Reasoning | ToolCall
BlockKind = Literal["text", "reasoning", "call"]

_LONGEST_TEXT = 32 * MEGABYTE  # with its calls; it is held several times over
_MOST_TOKENS, _MOST_USD = 2**32, 10**6
_OBJECT = msgspec.json.Decoder(dict[str, Any])
_UNFINISHED = {
    "length": "The reply reached the output limit inside this call, so the call did not run. "
    "Send less at a time, for example a short file first and then edits that add to it.",
    "refusal": "The provider stopped the reply inside this call, so the call did not run.",
}


class Block(Struct):
    kind: BlockKind
    pieces: list[str] = []  # of the text, or of a call's arguments
    echo: dict[str, Any] | None = None
    id: str = ""
    name: str = ""
    problem: str | None = None

    @property
    def text(self) -> str:
        return "".join(self.pieces)


class Draft:
    def __init__(self, on_text: Callable[[str], None], on_reasoning: Callable[[str], None]) -> None:
        self.blocks: dict[Hashable, Block] = {}
        self.images: list[Image] = []
        self.stop: Stop | None = None
        self.closed = False  # the stream's last event has come
        self.usage = Usage()
        self.cache_write_tokens = 0  # a part of the input tokens
        self.billed_usd: float | None = None
        self._on_text, self._on_reasoning = on_text, on_reasoning
        self._length = 0

    @property
    def has_text(self) -> bool:
        return any(block.pieces for block in self.blocks.values())

    @property
    def is_counted(self) -> bool:
        """The provider has given its final count of tokens."""
        counts_all = self.usage.input_tokens and (self.usage.output_tokens or not self.has_text)
        return bool(self.stop and counts_all)

    def drop_impossible_counts(self) -> None:
        """Some servers give -1 for what they do not know. It must not earn credit.

        Nor may a count that would overflow the ledger's sums end the task.
        """
        usage = self.usage
        self.usage = Usage(
            usage.input_tokens, _or_zero(usage.cached_input_tokens), usage.output_tokens
        )
        if not (
            0 <= usage.input_tokens <= _MOST_TOKENS and 0 <= usage.output_tokens <= _MOST_TOKENS
        ):
            self.usage = Usage()
        self.cache_write_tokens = _or_zero(self.cache_write_tokens)
        if self.billed_usd and not 0 <= self.billed_usd <= _MOST_USD:
            self.billed_usd = None

    def block(self, key: Hashable, kind: BlockKind) -> Block:
        if (key, kind) not in self.blocks:
            self.blocks[key, kind] = Block(kind)
        return self.blocks[key, kind]

    def new_block(self, kind: BlockKind) -> Block:
        return self.block(object(), kind)

    def write(self, block: Block, delta: str) -> None:
        if not delta:
            return
        self._length += len(delta)
        if self._length > _LONGEST_TEXT:
            raise too_large("text", _LONGEST_TEXT)
        block.pieces.append(delta)
        if block.kind == "text":
            self._on_text(delta)
        elif block.kind == "reasoning":
            self._on_reasoning(delta)

    def parts(self) -> list[Part]:
        blocks = [b for b in self.blocks.values() if b.pieces or b.echo or b.kind == "call"]
        calls = [block for block in blocks if block.kind == "call"]
        # Some servers close cut-off JSON themselves, so a last call that parses proves nothing.
        if calls and self.stop in _UNFINISHED:
            calls[-1].problem = _UNFINISHED[self.stop]
        taken: set[str] = set()
        for call in calls:
            if not call.id or call.id in taken:
                call.id = os.urandom(5).hex()[:9]  # nine letters and digits suit every server
            taken.add(call.id)
        return [_part(block) for block in blocks]


def _or_zero(tokens: int) -> int:
    return tokens if 0 <= tokens <= _MOST_TOKENS else 0


def _part(block: Block) -> Part:
    if block.kind == "text":
        return Text(block.text, block.echo)
    if block.kind == "reasoning":
        return Reasoning(block.text, block.echo)
    arguments = block.text.strip() or "{}"
    problem = block.problem or _problem(block.name, arguments)
    name = block.name or "unnamed"
    return ToolCall(block.id, name, "{}" if problem else arguments, problem, block.echo)


def _problem(name: str, arguments: str) -> str | None:
    if not name:
        return "The call names no tool, so nothing ran. Send it again with the tool's name."
    try:
        _OBJECT.decode(arguments)
    except (msgspec.DecodeError, RecursionError) as error:
        return (
            f"The arguments are not a valid JSON object ({error}), so the call did not run. "
            "Send it again with valid JSON."
        )
    return None
