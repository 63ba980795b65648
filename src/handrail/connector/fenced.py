"""Tool calls for a page that renders Markdown. Only a code block keeps their text as it is."""

import re
from collections.abc import Callable, Set

from handrail.models.draft import Block, Draft
from handrail.models.text_calls import CALL_CLOSE, CALL_OPEN, CallParser
from handrail.models.text_tools import TextTools

_LANGUAGE = "tool_call"
_UNFENCED = (
    "The call was not in a code block of its own, outside any list, so it did not run: the page "
    "may have changed its text. Send it again inside such a block."
)
_UNCLEAR = (
    "The code block holds more than a call, so nothing in it ran. Send each call again in a code "
    "block of its own."
)
_APART = (
    "There is text between your calls, so none of them ran. Send them all again at the end of "
    "your reply, with nothing between them."
)
_DOLLARS = r"$\u0024"
_AS_FORMULA = (
    "The page may have changed the text between one $$ and the next, so the call did not run. "
    f"Send it again with each $$ written as {_DOLLARS}."
)
# Gradio takes this for TeX even in code, and then shows `&amp;` as `&`.
_FORMULA = re.compile(r"\$\$(.+?)\$\$", re.DOTALL)
_NAME = r'\{\s*"name"\s*:\s*"([\w.-]+)"'
# As the broker writes them: backticks, and at the margin unless they are in a list or a quote.
_BLOCK = re.compile(r"^(`{3,})([^`\n]*)(?:\n(.*?))??(?:\n(\1)$|\Z)", re.MULTILINE | re.DOTALL)
# A page may drop the tags, or show them as text. In a list, a block is indented.
_BARE_CALL = re.compile(rf"^(?: *\\?{CALL_OPEN}\s*| +```{_LANGUAGE}\s*)?{_NAME}", re.MULTILINE)


def _fenced(call: str) -> str:
    """Tagged twice, since a page may drop the language of a block."""
    return f"```{_LANGUAGE}\n{CALL_OPEN}\n{call}\n{CALL_CLOSE}\n```"


class FencedCallParser(CallParser):
    def __init__(self, tools: Set[str], show: Callable[[str], None]) -> None:
        super().__init__(tools, False, show)

    def finish(self, draft: Draft) -> None:
        """The draft has the last word: a page may have rewritten what was streamed."""
        text = "".join(block.text for block in draft.blocks.values() if block.kind == "text")
        written = [each for each in _BLOCK.finditer(text) if self._tools and _call_in(each)]
        end, last = len(text), list[str]()
        while written and not text[written[-1].end() : end].strip():
            end = written[-1].start()
            last.append(_call_in(written.pop()))
        calls = [call for code in reversed(last) for call in self._calls_in(code)]
        for call in calls if written else []:  # it may rely on one that did not run
            call.problem = _APART
        prose = text[:end].rstrip() if calls else text
        blocks = [Block("text", [prose] if prose else []), *(calls or self._unfenced(text))]
        draft.blocks = dict(enumerate(blocks))

    def _calls_in(self, code: str) -> list[Block]:
        parser, meant = CallParser(self._tools, False, _unseen), Draft(_unseen, _unseen)
        parser.feed(code)
        parser.finish(meant)
        if any(block.kind != "call" for block in meant.blocks.values()):
            problem = _UNCLEAR
        elif not all(tex.isascii() and tex.isalnum() for tex in _FORMULA.findall(code)):
            problem = _AS_FORMULA  # nobody writes a letter or a digit as an entity
        else:
            return list(meant.blocks.values())
        named = re.search(_NAME, code)
        return [Block("call", name=named[1] if named else "", problem=problem)]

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
Keep the JSON on one line, and write each tab in it as \\t and each $$ as {_DOLLARS}. \
Write nothing between or after your calls: the results come in the next message. \
When the work is done, reply without a call."""

    def parser(self, show: Callable[[str], None]) -> CallParser:
        return FencedCallParser({tool.name for tool in self._tools}, show)

    def _tagged(self, call: str) -> str:
        return _fenced(call.replace("$$", _DOLLARS))


def _call_in(block: re.Match[str]) -> str:
    """Empty if the block is not meant as one."""
    code = (block[3] or "").strip()
    if code.startswith(CALL_OPEN):
        return code
    return f"{CALL_OPEN}\n{code}\n{CALL_CLOSE}" if block[2].strip() == _LANGUAGE else ""


def _unseen(text: str) -> None:
    pass


def prose_of(reply: str) -> str:
    """All before the first block that may be a call."""
    starts = (block.start() for block in _BLOCK.finditer(reply) if _call_in(block))
    return reply[: next(starts, len(reply))]
