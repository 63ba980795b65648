"""Line-numbered pages of text."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from handrail.host.text import displayable, lines_of
from handrail.protocol.errors import HandrailError

PAGE_LINES = 1000
PAGE_CHARACTERS = 40_000
LINE_CHARACTERS = 2000
RESULT_PAGE_CHARACTERS = 20_000
_LINE = re.compile(".*\n?")


def shortened(line: str, length: int) -> str:
    return line[:length] + "[...]" * (len(line) > length)


def numbered(lines: Sequence[str], start: int, end: int) -> list[str]:
    """Rows for the lines `start` to `end`, counted from 1, as far as a page has room."""
    return _rows(lines[start - 1 : min(end, start - 1 + PAGE_LINES)], start, start == end)


def _rows(lines: Sequence[str], start: int, is_one_line: bool) -> list[str]:
    rows: list[str] = []
    room = PAGE_CHARACTERS
    longest = PAGE_CHARACTERS if is_one_line else LINE_CHARACTERS
    for number, line in enumerate(lines, start):
        if len(line) > longest:
            line = f"{line[:longest]}[... line cut: {len(line) - longest:,} more characters]"
        room -= len(line)
        if room < 0 and rows:
            break
        rows.append(f"{number}|{line}")
    return rows


def numbered_page(rows: Sequence[str], number: int | None) -> str:
    """For rows that are not the lines of a file, and so are asked for by the page."""
    pages: list[list[str]] = [[]]
    room = RESULT_PAGE_CHARACTERS
    for row in rows:
        cut = shortened(row, LINE_CHARACTERS)
        if room <= len(cut):
            pages.append([])
            room = RESULT_PAGE_CHARACTERS
        pages[-1].append(cut)
        room -= len(cut) + 1
    number = number or 1
    if not 0 < number <= len(pages):
        raise HandrailError(f"There is no such page. Ask for one from 1 to {len(pages)}.")
    more = f"\n[page {number} of {len(pages)}; continue with page={number + 1}]"
    return displayable("\n".join(pages[number - 1])) + more * (number < len(pages))


class Page(NamedTuple):
    text: str
    extent: str  # a few words for the user
    whole_lines: set[int]
    total_lines: int


def page(text: str, start: int | None = None, end: int | None = None) -> Page:
    """Only its own lines are split off, as short ones take twenty times their size."""
    if not text:
        return Page("(empty)", "empty", set(), 0)
    total = text.count("\n") + (not text.endswith("\n"))
    start, end = max(start or 1, 1), end if end and end > 0 else total
    if start > min(end, total):
        raise HandrailError(f"There are no such lines. Ask for lines from 1 to {total}.")
    wanted = islice(_LINE.finditer(text), start - 1, min(end, start - 1 + PAGE_LINES))
    lines = lines_of("".join(line[0] for line in wanted))
    rows = _rows(lines, start, start == end)
    last = start + len(rows) - 1
    extent = f"lines {start}-{last} of {total}"
    whole = {n for n, row in enumerate(rows, start) if row.endswith(lines[n - start])}
    if last < total:
        rows.append(f"[{extent}; continue with start_line={last + 1}]")
    return Page(displayable("\n".join(rows)), extent, whole, total)
