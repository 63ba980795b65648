"""Rewrites a template so that what it inserts stays text in an address or in JSON."""

import re

from handrail.protocol.errors import HandrailError

_MARKUP = re.compile(r"(\{\{.*?\}\}|\{%.*?%\})", re.DOTALL)
_TAG = re.compile(r"\{%-?\s*(end)?(capture|comment|raw)\b")
_BRANCHING = re.compile(
    r"\{%-?\s*(?:(if|unless|case|for)|(end)(?:if|unless|case|for)|els(?:e|if)|when)\b"
)
_PRINTING = re.compile(r"\{%-?\s*(?:liquid\b.*?\s)?(echo|cycle)\s", re.DOTALL)


def for_url(source: str) -> str:
    return _filtered(source, "url_part", "url_part")


def for_json(source: str) -> str:
    """Between quotes a value becomes part of that string, and elsewhere one JSON value."""
    return _filtered(source, "json", "json_text")


def _filtered(source: str, bare: str, quoted: str) -> str:
    """`bare` and `quoted` name the filter for a value outside quotes, and within them."""
    pieces, depth, is_quoted = _MARKUP.split(source), 0, False
    at_openings: list[bool] = []  # each branch begins where its block did
    for index, piece in enumerate(pieces):
        if index % 2 == 0:
            is_quoted ^= not depth and re.sub(r"\\.", "", piece).count('"') % 2 == 1
        elif tag := _TAG.match(piece):  # what these hold is not inserted, or not yet
            depth += -1 if tag[1] else 1
        elif depth:
            continue
        elif tag := _BRANCHING.match(piece):
            if tag[1]:
                at_openings.append(is_quoted)
            elif tag[2]:
                del at_openings[-1:]
            elif at_openings:
                is_quoted = at_openings[-1]
        elif tag := _PRINTING.match(piece):
            raise HandrailError(f"What {tag[1]} prints would not be escaped. Use {{{{ … }}}}.")
        elif piece.startswith("{{"):
            pieces[index] = _ending_in(piece, quoted if is_quoted else bare)
    return "".join(pieces)


def _ending_in(output: str, name: str) -> str:
    """An author who has escaped it already does not get it twice."""
    closing = "-}}" if output.endswith("-}}") else "}}"
    expression = output.removesuffix(closing)
    before, _, last = expression.rpartition("|")
    if (last.partition(":")[0].strip(), name) in (("json", "json"), ("url_encode", "url_part")):
        expression = before
    return f"{expression} | {name} {closing}"
