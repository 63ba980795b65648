"""Source files as the `code` tool quotes them. Only what `read_file` would show is ever quoted."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from handrail.host.editors import Tab
from handrail.host.symbols import symbols_of
from handrail.host.text import lines_of
from handrail.protocol.effects import Place
from handrail.protocol.errors import HandrailError
from handrail.protocol.methods.editor import Location
from handrail.tools.base import Bench, count
from handrail.tools.diagnostics import readable
from handrail.tools.documents import load_existing
from handrail.tools.paging import shortened

MAX_FILES = 200
LINE_CHARACTERS = 200


class Source(NamedTuple):
    place: Place
    text: str
    masked_lines: list[str]
    tab: Tab | None  # None if no editor is attached

    def quote(self, number: int) -> str:
        line = "".join(self.masked_lines[number - 1 : number]).strip()
        return shortened(line, LINE_CHARACTERS)

    def definitions(self, name: str) -> list[int]:
        return [s.line for s in symbols_of(self.place.path, self.text) or () if s.name == name]

    def position(self, name: str, line: int | None) -> tuple[int, int]:
        """The line, and the column in UTF-16 units as editors count it."""
        lines, word = lines_of(self.text), re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        numbers = [line] if line else [*self.definitions(name), *range(1, len(lines) + 1)]
        for number in numbers:
            if 0 < number <= len(lines) and (found := word.search(lines[number - 1])):
                before = found.string[: found.start()].encode("utf-16-le", "surrogatepass")
                return number, len(before) // 2
        where = f"on line {line} of" if line else "in"
        raise HandrailError(f"{name} is not {where} {self.place.shown}. Look with search_files.")


async def open_source(place: Place, bench: Bench) -> Source:
    document = await load_existing(place, bench, None)
    if document.is_notebook:
        raise HandrailError(f"{place.shown} is a notebook. Use read_file or search_files.")
    text = document.decode().text
    tab = document.buffer.tab if document.buffer else bench.editors.any_tab(place.path)
    return Source(place, text, lines_of(document.view(text, bench)), tab)


async def quoted(locations: Iterable[Location], bench: Bench) -> list[str]:
    """One row for each line, and a note on what is left out."""
    by_place: dict[Place | None, set[int]] = {}
    for location in locations:
        by_place.setdefault(readable(location.path, bench), set()).add(location.line)
    places = sorted(filter(None, by_place), key=lambda place: place.shown)
    rows = []
    for place in places[:MAX_FILES]:
        try:
            source = await open_source(place, bench)
            rows += [f"{place.shown}:{n}|{source.quote(n)}" for n in sorted(by_place[place])]
        except (HandrailError, OSError):
            rows += [f"{place.shown}:{n}|[unreadable]" for n in sorted(by_place[place])]
    if len(places) > MAX_FILES:
        rows.append(f"[Left out: {count(len(places) - MAX_FILES, 'more file')}.]")
    if None in by_place:
        rows.append("[Results outside the task's folders or in excluded files are hidden.]")
    return rows
