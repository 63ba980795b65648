"""Private keys in PEM, OpenSSH, PGP and PuTTY armour.

Only the runs of base64 are masked, so whatever surrounds them survives: line numbers, diff signs,
quotes, escaped line breaks, and the code that merely mentions a marker.
"""

import re
from collections.abc import Iterable, Iterator

from handrail.policy.redaction.placeholders import Span
from handrail.policy.redaction.rule import Rule
from handrail.policy.redaction.values import looks_random

KIND = "private-key"
MAX_GAP_LINES = 5  # the headers and the blank line of an encrypted key
_LABEL = r"[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?----"
_ANY_MARKER = r"---- ?(?:BEGIN|END) |Private-(?:Lines|MAC):"
# An escaped line break is skipped, and so is a plus that may be a diff's.
_RUN = r"(?m)\\[nrt]|(?:^|(?<=\|))\+|((?>[A-Za-z0-9+/]|\\/)++={0,2})"
_LINE_END = r"""(?>\\{1,2}[rn]|["'`,;+.\\ \r]){0,12}+(?:\n|\Z|----)"""
_LONE_LINE = (
    r"""(?m)(?:^\+?|(?<=[\s|:"'`#>-]))((?:[A-Za-z0-9+/]{70}|[A-Za-z0-9+/]{64}|[A-Za-z0-9+/]{76})"""
    rf"|[A-Za-z0-9+/]{{20,75}}+={{1,2}})(?={_LINE_END})"
)


def lone_body_lines(text: str) -> list[Span]:
    """Lines as wide as those of a key, or padded like its last. A certificate's look the same."""
    return [
        (*line.span(1), KIND)
        for line in re.finditer(_LONE_LINE, text)
        if _is_body(line[1])
        and not re.search(r"(?:sha\d+-|h1:)$", text[max(0, line.start(1) - 8) : line.start(1)])
    ]


def _after_opening(text: str, _: int, end: int) -> list[Span]:
    marker = re.compile(_ANY_MARKER).search(text, end)
    return _adjoining(text, _body_runs(text, end, marker.start() if marker else len(text)), end)


def _before_closing(text: str, start: int, _: int) -> list[Span]:
    """For a key whose opening was cut off."""
    previous = max(text.rfind("----", 0, max(0, start - 1)), 0)
    return _adjoining(text, reversed(list(_body_runs(text, previous, start))), start)


def _body_runs(text: str, start: int, end: int) -> Iterator[Span]:
    body_end = None
    for run in re.compile(_RUN).finditer(text, start, end):
        if not run[1]:
            continue
        if _is_body(run[1]) and not re.match(r"[.:]\w", text[run.end() : run.end() + 2]):
            body_end = run.end()
            yield *run.span(), KIND
        elif body_end and _is_last_line(text, run, body_end):
            body_end = None
            yield *run.span(), KIND


def _is_body(run: str) -> bool:
    if len(run) < 16 or run.islower() or re.fullmatch("[0-9A-F]*[0-9][0-9A-F]*+|[+/=]+", run[:80]):
        return False
    return len(run) in (64, 70) or "AAA" in run or run.startswith("MII") or looks_random(run)


def _is_last_line(text: str, run: re.Match[str], body_end: int) -> bool:
    """The last line can be too short to look like anything."""
    if run.start() - body_end > 400 or text.count("\n", body_end, run.start()) > 1:
        return False
    if not re.compile(_LINE_END).match(text, run.end()) or len(run[1]) < 4:
        return False
    is_word = run[1].isalpha() and run[1][1:].islower()
    return not is_word or "END " in text[run.end() : run.end() + 40]


def _adjoining(text: str, runs: Iterable[Span], marker: int) -> list[Span]:
    """The runs, walking away from the marker, up to the first wide gap."""
    spans, position = [], marker
    for span in runs:
        if text.count("\n", *sorted((position, span[0]))) > MAX_GAP_LINES:
            break
        spans.append(span)
        position = span[0]
    return spans


RULES = (
    Rule(
        rf"---- ?BEGIN {_LABEL}|Private-Lines: \d+",
        _after_opening,
        hint="PRIVATE KEY|Private-Lines",
    ),
    Rule(rf"-?---- ?END {_LABEL}", _before_closing, hint="PRIVATE KEY"),
)
