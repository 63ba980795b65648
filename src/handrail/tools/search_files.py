from contextlib import suppress
from itertools import groupby, islice

from handrail.host import files, ripgrep
from handrail.host.paths import is_within, place_of
from handrail.host.text import Decoded, as_text, displayable, lines_of
from handrail.protocol.effects import ReadPath
from handrail.protocol.errors import HandrailError
from handrail.tools.base import Arguments, Bench, Outcome, Permit, Plan, Tool, count
from handrail.tools.globs import Selection
from handrail.tools.paging import shortened

MAX_MATCHES = 100
MAX_REREAD_BYTES = 2**20
LINE_CHARACTERS = 300
MATCHES_OF_ONE_FILE = 10  # when there are too many, so that one file does not hide the others


class SearchFiles(Arguments, frozen=True):
    pattern: str
    path: str | None = None
    glob: str | None = None
    ignore_case: bool | None = None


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
            for number, text in _screened(path, matches[:each], bench)
        )
        rows = list(islice(every, MAX_MATCHES))
        if len(rows) < total or not complete:
            rows.append(f"[{summary} in {count(len(by_file), 'file')}; narrow the search]")
        rows = rows or ["No matches."]
        for path in bench.editors.unsaved_paths():
            if is_within(path, place.path) and selection.keeps(path):
                name = place_of(path, bench.folders).shown
                rows.append(f"[{name} has unsaved changes that were not searched; read it]")
        return Outcome(displayable("\n".join(rows)), summary)

    return Plan(ReadPath(place), execute)


async def _in_cr_lines(path: str, search: SearchFiles, bench: Bench) -> list[tuple[int, str]]:
    """To ripgrep, a file whose lines end in CR alone is one line."""
    with suppress(OSError, HandrailError):
        decoded = _reread(path)
        if decoded and decoded.is_stored_with_cr:
            text, ignore_case = displayable(decoded.text).encode(), bool(search.ignore_case)
            found, _ = await ripgrep.search(
                search.pattern, "-", (), bool, ignore_case, bench.ripgrep_jail, text
            )
            return [(number, line) for _, number, line in found]
    return []


def _reread(path: str) -> Decoded | None:
    decoded = as_text(files.read(path, MAX_REREAD_BYTES) or b"")
    return decoded and decoded.in_lines()


def _screened(path: str, matches: list[tuple[int, str]], bench: Bench) -> list[tuple[int, str]]:
    """The lines are read again, by a way that follows no link, and masked beside their
    neighbours. Only those of a file too large for that are taken from ripgrep."""
    try:
        decoded = _reread(path)
    except OSError:
        return []
    except HandrailError:
        decoded = None
    if decoded:
        lines = lines_of(bench.redactor.mask(decoded.text))
        matches = [(number, lines[number - 1]) for number, _ in matches if number <= len(lines)]
    else:
        matches = [(number, bench.redactor.mask_key_material(text)) for number, text in matches]
    return [(number, shortened(text, LINE_CHARACTERS)) for number, text in matches]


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
