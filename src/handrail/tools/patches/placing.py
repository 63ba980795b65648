"""Where each hunk belongs. A hunk that could belong in two places is refused."""

from collections.abc import Callable

from handrail.tools.patches.searching import find_runs
from handrail.tools.patches.shapes import Hunk, PatchError, lacks_newline, quoted

_END = "\n"  # stands for the end of the file: no line equals it once its ending is off


def place(hunks: list[Hunk], lines: list[str], path: str) -> list[tuple[int, Hunk]]:
    """In the file's order. Line numbers count only if they are right for every hunk."""
    keys = [*map(_exact, lines), _END]
    stated = [_stated_start(hunk, keys) for hunk in hunks]
    starts = [start for start in stated if start is not None]
    if len(starts) < len(hunks):
        starts = _search(hunks, lines, path)
    placed = sorted(zip(starts, hunks, strict=True), key=lambda pair: _changed(*pair))
    end = 0
    for start, hunk in placed:
        first, last = _changed(start, hunk)
        if first < end:
            raise _unfit(hunk, path, "changes lines that another hunk changes", "them as one hunk")
        end = last
    return placed


def _changed(start: int, hunk: Hunk) -> tuple[int, int]:
    """The hunk's lines less its outer context, which it may share with a neighbour."""
    signs = "".join(sign for sign, _ in hunk.rows)
    leading, trailing = len(signs) - len(signs.lstrip()), len(signs) - len(signs.rstrip())
    return start + leading, start + len(hunk.old) - trailing


def _stated_start(hunk: Hunk, keys: list[str]) -> int | None:
    if not hunk.old and keys == [_END]:
        return 0
    if hunk.start is None or hunk.start >= len(keys):
        return None
    if not hunk.old and hunk.counts and hunk.counts[0]:
        return None  # it claims context and has none, so its number could mean either side
    run = _run(hunk, _exact)
    return hunk.start if keys[hunk.start : hunk.start + len(run)] == run else None


def _search(hunks: list[Hunk], lines: list[str], path: str) -> list[int]:
    found: list[list[int]] = [[] for _ in hunks]
    for key in (_exact, _trimmed):
        if not all(found):
            places = find_runs([_run(hunk, key) for hunk in hunks], [*map(key, lines), _END])
            found = [strict or loose for strict, loose in zip(found, places, strict=True)]
    for hunk, starts in sorted(zip(hunks, found, strict=True), key=lambda pair: not pair[0].old):
        if not hunk.old:
            raise _unfit(hunk, path, "does not show where its lines go", "lines of context")
        if not starts:
            raise _unfit(hunk, path, _absence(hunk, lines), "a diff of the file as it is now")
        if len(starts) > 1:
            cause = f"fits both at line {starts[0] + 1} and at line {starts[1] + 1}"
            raise _unfit(hunk, path, cause, "more lines of context")
    return [starts[0] for starts in found]


def _run(hunk: Hunk, key: Callable[[str], str]) -> list[str]:
    is_last = lacks_newline(hunk.old) or lacks_newline(hunk.new)
    return [*map(key, hunk.old), *[_END] * is_last]


def _exact(line: str) -> str:
    return line.removeprefix("\ufeff").removesuffix("\n").removesuffix("\r")


def _trimmed(line: str) -> str:
    return _exact(line).rstrip()


def _absence(hunk: Hunk, lines: list[str]) -> str:
    present = set(map(_trimmed, lines))
    missing = next((line for line in hunk.old if _trimmed(line) not in present), None)
    if missing is None:
        return "expects lines in an order or a place that the file does not have them in"
    return f"expects the line {quoted(missing)}, which the file does not have"


def _unfit(hunk: Hunk, path: str, cause: str, wanted: str) -> PatchError:
    return PatchError(
        f"The patch does not fit {path}: the hunk at line {hunk.line} of the diff {cause}. "
        f"Ask for {wanted}."
    )
