"""Rows in aligned columns, for people and for grep."""

import sys
import time
from collections.abc import Mapping, Sequence

from handrail.cli.text import one_line, say, show, terminal_width


def when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def print_rows(rows: Sequence[Sequence[str]], may_shorten: bool = True) -> None:
    """On a terminal, the last column is shortened to fit as long as something of it remains."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    room = terminal_width(sys.stdout.fileno()) - sum(width + 2 for width in widths[:-1])
    for *first, last in cells:
        fitted = f"{last[: room - 1]}…" if may_shorten and len(last) > room >= 16 else last
        show("  ".join([*map(str.ljust, first, widths), fitted]).rstrip())


def print_facts(facts: Mapping[str, str | None]) -> None:
    for label, text in facts.items():
        if text:
            say(one_line(text), label=f"{label:14}")
