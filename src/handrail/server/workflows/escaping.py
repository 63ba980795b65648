"""Rewrites a template so that what it inserts stays text in an address or in JSON."""

import re
from collections.abc import Callable

from handrail.protocol.errors import HandrailError

_MARKUP = re.compile(r"(\{\{.*?\}\}|\{%.*?%\})", re.DOTALL)
_TAG = re.compile(r"\{%-?\s*(end)?(capture|comment|raw)\b")
_PRINTING = re.compile(r"\{%-?\s*(?:liquid\b.*?\s)?(echo|cycle)\s", re.DOTALL)


def for_url(source: str) -> str:
    return _filtered(source, lambda _: "url_part")


def for_json(source: str) -> str:
    """Between quotes a value becomes part of that string, and elsewhere one JSON value."""
    is_quoted = False

    def after(text: str) -> str:
        nonlocal is_quoted
        is_quoted ^= re.sub(r"\\.", "", text).count('"') % 2 == 1
        return "json_text" if is_quoted else "json"

    return _filtered(source, after)


def _filtered(source: str, filter_after: Callable[[str], str]) -> str:
    """`filter_after` is given each piece of plain text, and names the filter for what follows."""
    pieces, depth, name = _MARKUP.split(source), 0, ""
    for index, piece in enumerate(pieces):
        if index % 2 == 0:
            name = name if depth else filter_after(piece)
        elif tag := _TAG.match(piece):  # what these hold is not inserted, or not yet
            depth += -1 if tag[1] else 1
        elif (tag := _PRINTING.match(piece)) and not depth:
            raise HandrailError(f"What {tag[1]} prints would not be escaped. Use {{{{ … }}}}.")
        elif piece.startswith("{{") and not depth:
            pieces[index] = _ending_in(piece, name)
    return "".join(pieces)


def _ending_in(output: str, name: str) -> str:
    """An author who has escaped it already does not get it twice."""
    closing = "-}}" if output.endswith("-}}") else "}}"
    expression = output.removesuffix(closing)
    before, _, last = expression.rpartition("|")
    if (last.partition(":")[0].strip(), name) in (("json", "json"), ("url_encode", "url_part")):
        expression = before
    return f"{expression} | {name} {closing}"
