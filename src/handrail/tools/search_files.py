import asyncio
import os
import re
from contextlib import suppress
from itertools import groupby, islice

from handrail.host import files, ripgrep
from handrail.host.paths import is_within, place_of
from handrail.host.text import Decoded, decode, displayable, lines_of
from handrail.protocol.effects import ReadPath
from handrail.protocol.errors import HandrailError
from handrail.tools.base import Arguments, Bench, Outcome, Permit, Plan, Tool, count
from handrail.tools.globs import Selection
from handrail.tools.paging import shortened

MAX_MATCHES = 100
MAX_REREAD_BYTES = 2**20
LINE_CHARACTERS = 300
MATCHES_OF_ONE_FILE = 10  # when there are too many, so that one file does not hide the others
MAX_NAMED_FILES = 5


class SearchFiles(Arguments, frozen=True):
    pattern: str
    path: str | None = None
    glob: str | None = None
    ignore_case: bool | None = None
    encoding: str | None = None


def prepare(arguments: SearchFiles, bench: Bench) -> Plan:
    place = bench.locate(arguments.path)

    async def execute(_: Permit) -> Outcome:
        selection = Selection(place, arguments.glob, bench)
        found, complete = await ripgrep.search(
            arguments.pattern,
            place.path,
            selection.names,
            selection.keeps,
            bool(arguments.ignore_case),
            bench.ripgrep_jail,
            encoding=arguments.encoding,
        )
        by_file = {
            (path, selection.shown(path)): [(number, text) for _, number, text in matches]
            for path, matches in groupby(sorted(found), key=lambda match: match[0])
        }
        for (path, shown), matches in islice(by_file.items(), MAX_MATCHES):
            if matches[0][0] == 1 and "\r" in matches[0][1]:
                by_file[path, shown] = await _in_cr_lines(path, arguments, bench) or matches
        total = sum(map(len, by_file.values()))
        summary = ("" if complete else "over ") + count(total, "match", "matches")
        each = (
            max(MATCHES_OF_ONE_FILE, MAX_MATCHES // len(by_file)) if total > MAX_MATCHES else None
        )
        every = (
            f"{shown}:{number}|{text}"
            for (path, shown), matches in by_file.items()
            for number, text in _screened(path, matches[:each], arguments.encoding, bench)
        )
        rows = list(islice(every, MAX_MATCHES))
        if len(rows) < total or not complete:
            rows.append(f"[{summary} in {count(len(by_file), 'file')}; narrow the search]")
        rows = rows or ["No matches."]
        if not (arguments.pattern.isascii() or arguments.encoding):
            rows += await _note_on_other_encodings(place.path, selection, bench)
        for path in bench.editors.unsaved_paths():
            if is_within(path, place.path) and selection.keeps(path):
                name = place_of(path, bench.folders).shown
                rows.append(f"[{name} has unsaved changes that were not searched; read it]")
        return Outcome(displayable("\n".join(rows)), summary)

    return Plan(ReadPath(place), execute)


async def _note_on_other_encodings(path: str, selection: Selection, bench: Bench) -> list[str]:
    paths = await ripgrep.list_other_than_utf8(
        path, selection.names, selection.keeps, bench.ripgrep_jail
    )
    texts = islice(filter(_may_be_text, sorted(paths)), MAX_NAMED_FILES + 1)
    names = await asyncio.to_thread(lambda: [selection.shown(text) for text in texts])
    if not names:
        return []
    listed = ", ".join(names[:MAX_NAMED_FILES]) + " and more" * (len(names) > MAX_NAMED_FILES)
    return [f"[Not UTF-8, so non-ASCII text cannot match: {listed}. Search with their `encoding`.]"]


def _may_be_text(path: str) -> bool:
    """Tells text from pictures and programs. It does not tell which encoding the text has."""
    try:
        with files.anchored(path) as (folder, name), files.opened(folder, name) as file:
            start = os.read(file, 8000)
    except (OSError, HandrailError):
        return False
    return b"\0" not in start or any(
        not re.search("[\0-\b\x0e-\x19\ufffd]", start.decode(order, "replace")[:-1])
        for order in ("utf-16-le", "utf-16-be")
    )


async def _in_cr_lines(path: str, search: SearchFiles, bench: Bench) -> list[tuple[int, str]]:
    """To ripgrep, a file whose lines end in CR alone is one line."""
    with suppress(OSError, HandrailError):
        decoded = _reread(path, search.encoding)
        if decoded and decoded.is_stored_with_cr:
            text, ignore_case = displayable(decoded.text).encode(), bool(search.ignore_case)
            found, _ = await ripgrep.search(
                search.pattern, "-", (), bool, ignore_case, bench.ripgrep_jail, text
            )
            return [(number, line) for _, number, line in found]
    return []


def _reread(path: str, encoding: str | None) -> Decoded | None:
    decoded = decode(files.read(path, MAX_REREAD_BYTES) or b"", encoding)
    return None if decoded.is_binary else decoded.in_lines()


def _screened(
    path: str, matches: list[tuple[int, str]], encoding: str | None, bench: Bench
) -> list[tuple[int, str]]:
    """The lines are read again, by a way that follows no link, and masked beside their
    neighbours. Only those of a file too large for that are taken from ripgrep."""
    try:
        decoded = _reread(path, encoding)
    except OSError:
        return []
    except HandrailError:
        decoded = None
    if decoded:
        lines = lines_of(bench.redactor.mask(decoded.text))
        matches = [(number, lines[number - 1]) for number, _ in matches if number <= len(lines)]
    else:
        matches = [(number, bench.redactor.mask_key_material(text)) for number, text in matches]
    if encoding:
        matches = [(number, _unless_garbled(text, encoding, bench)) for number, text in matches]
    return [(number, shortened(text, LINE_CHARACTERS)) for number, text in matches]


def _unless_garbled(line: str, encoding: str, bench: Bench) -> str:
    """The encoding is also applied to UTF-8 files, whose secrets it garbles past recognition."""
    try:
        stored = line.encode(encoding, "surrogateescape")
    except UnicodeError:
        stored = line.encode(encoding, "ignore")
    as_utf8 = stored.decode(errors="surrogateescape")
    if as_utf8 == line or bench.redactor.mask(as_utf8) == as_utf8:
        return line
    return "[Withheld: as UTF-8 this holds a secret. Search this file without `encoding`.]"


TOOL = Tool(
    "search_files",
    "search",
    "Search file contents by regular expression (ripgrep), without ignored files. "
    "Gives PATH:LINE|text.",
    SearchFiles,
    lambda arguments: (
        f"Search {arguments.pattern}" + f" in {arguments.path}" * bool(arguments.path)
    ),
    prepare,
)
