"""Cuts a page out of a long listing or text. A cursor is the position at which a page ended."""

import time
from collections.abc import Iterable
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from handrail.protocol.errors import UsageError
from handrail.protocol.methods.inspect import Page, Query, Row

T = TypeVar("T")
END = 2**62
TEXT_CHARACTERS = 16_000
MOST_LOOKED_AT = 1000  # for one page, however few of them it shows
_Number = Annotated[int, Meta(ge=0, le=END)]


def number_cursor(query: Query, first: int) -> int:
    return _position([query.cursor], tuple[_Number])[0] if query.cursor else first


def time_cursor(query: Query) -> tuple[float, int]:
    if not query.cursor:
        return END, 0
    return _position(query.cursor.split(","), tuple[float, _Number])


def filled(page: Page, query: Query, rows: Iterable[tuple[object, Row | None]], empty: str) -> Page:
    """`rows` has each one's position, and None for what is passed over."""
    taken: list[Row] = []
    last = following = None
    for looked_at, (position, row) in enumerate(rows):
        if looked_at == MOST_LOOKED_AT or (row and len(taken) == query.limit):
            following = ",".join(map(str, last)) if isinstance(last, tuple) else str(last)
            break
        last = position
        taken += [row] if row else []
    if following:
        empty = f"Nothing among these {MOST_LOOKED_AT:,}. The next page looks further back."
    elif query.search.strip() and page.can_search:
        empty = "Nothing has all these words."
    notes = page.notes if taken else [*page.notes, empty]
    return replace(page, rows=taken, notes=notes, next=following)


def has_words(query: Query, *texts: str) -> bool:
    words = query.search.casefold().split()
    whole = " ".join(texts).casefold() if words else ""
    return all(word in whole for word in words)


def when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def _position(given: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError:
        raise UsageError("That cursor is not one of this page's. Leave it out.") from None


def amount(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
