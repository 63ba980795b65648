"""Tool calls for a page that renders Markdown. Only a code block keeps their text as it is."""

import re
from collections.abc import Callable, Set

from handrail.models.draft import Block, Draft
from handrail.models.text_calls import CALL_CLOSE, CALL_OPEN, CallParser
from handrail.models.text_tools import TextTools

_LANGUAGE = "tool_call"
_UNFENCED = (
    "The call was not in a code block, where the page may have changed its text, so it did not "
    "run. Send it again inside a code block."
)
# As the broker writes them: backticks, and at the margin unless they are in a list or a quote.
_BLOCK = re.compile(r"^(`{3,})([^`\n]*)(?:\n(.*?))??(?:\n(\1)$|\Z)", re.MULTILINE | re.DOTALL)
# A page may drop the tags, or show them as text.
_BARE_CALL = re.compile(rf'^(?:\\?{CALL_OPEN}\s*)?\{{\s*"name"\s*:\s*"([\w.-]+)"', re.MULTILINE)


def _fenced(call: str) -> str:
    """Tagged twice, since a page may drop the language of a block."""
    return f"```{_LANGUAGE}\n{CALL_OPEN}\n{call}\n{CALL_CLOSE}\n```"


class FencedCallParser(CallParser):
    def __init__(self, tools: Set[str], show: Callable[[str], None]) -> None:
        super().__init__(tools, False, show)

    def finish(self, draft: Draft) -> None:
        """The draft has the last word: a page may have rewritten what was streamed."""
        text = "".join(block.text for block in draft.blocks.values() if block.kind == "text")
        end, calls = len(text), ""
        for block in reversed(list(_BLOCK.finditer(text)) if self._tools else []):
            if text[block.end() : end].strip() or not (call := _call_in(block)):
                break
            end, calls = block.start(), f"{call}\n{calls}"
        parser, meant = CallParser(self._tools, False, _unseen), Draft(_unseen, _unseen)
        parser.feed(calls)
        parser.finish(meant)
        found = [block for block in meant.blocks.values() if block.kind == "call"]
        prose = text[:end].rstrip() if found else text
        blocks = [Block("text", [prose] if prose else []), *(found or self._unfenced(text))]
        draft.blocks = dict(enumerate(blocks))

    def _unfenced(self, text: str) -> list[Block]:
        """It is refused, but not taken for the final answer."""
        call = _BARE_CALL.search(_BLOCK.sub("\n\n.", text).rpartition("\n\n")[2])
        is_meant = call and call[1] in self._tools
        return [Block("call", name=call[1], problem=_UNFENCED)] if call and is_meant else []

    def _end_of_sure_prose(self) -> int:
        end = super()._end_of_sure_prose()
        for block in _BLOCK.finditer(self._text):
            is_too_short = CALL_OPEN.startswith((block[3] or "").strip()) and not block[4]
            if is_too_short or _call_in(block):
                return min(end, block.start())
        return end


class FencedTools(TextTools):
    _rules = f"""\
To use a tool, end your reply with a code block of exactly this form, one for each call:
{_fenced('{"name": "TOOL NAME", "arguments": {"ARGUMENT": "VALUE"}}')}
Write nothing after your calls: the results come in the next message. \
When the work is done, reply without a call."""

    def parser(self, show: Callable[[str], None]) -> CallParser:
        return FencedCallParser({tool.name for tool in self._tools}, show)

    def _tagged(self, call: str) -> str:
        return _fenced(call)


def _call_in(block: re.Match[str]) -> str | None:
    code = (block[3] or "").strip()
    if code.startswith(CALL_OPEN):
        return code
    return f"{CALL_OPEN}\n{code}\n{CALL_CLOSE}" if block[2].strip() == _LANGUAGE else None


def _unseen(text: str) -> None:
    pass


def prose_of(reply: str) -> str:
    """All before the first block that may be a call."""
    starts = (block.start() for block in _BLOCK.finditer(reply) if _call_in(block))
    return reply[: next(starts, len(reply))]
