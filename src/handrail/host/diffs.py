"""Line diffs."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from io import BytesIO
from zlib import crc32

from msgspec import Struct

from handrail.host.text import as_text, displayable, split_lines

CONTEXT_LINES = 3
MAX_LINES = 10**6  # from the first change to the last; comparing takes some 300 bytes for each
_WORK = 4 * 10**8  # bits, and so time, that one alignment may take
_BLOCK = 2**14  # characters that are compared at once

Span = tuple[int, int, int, int]  # old[a:b] became new[c:d]
_Chain = tuple[int, int, "_Chain | None"]


class Diff(Struct, frozen=True):
    text: str
    added: int
    removed: int


def changed_spans(old: Sequence[str], new: Sequence[str]) -> list[Span]:
    start, old_end, new_end = 0, len(old), len(new)
    while start < old_end and start < new_end and old[start] == new[start]:
        start += 1
    while old_end > start and new_end > start and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    numbers: dict[str, int] = {}
    left = [numbers.setdefault(line, len(numbers)) for line in old[start:old_end]]
    right = [numbers.setdefault(line, len(numbers)) for line in new[start:new_end]]
    spans = _align(left, right, may_anchor=True)
    return [(a + start, b + start, c + start, d + start) for a, b, c, d in spans]


def _align(left: list[int], right: list[int], may_anchor: bool) -> list[Span]:
    """The shortest diff where that is quick to find, and otherwise a good one."""
    everything = [(0, len(left), 0, len(right))] if left or right else []
    if set(left).isdisjoint(right):
        return everything
    from rapidfuzz.distance import Indel, Levenshtein

    affordable = _WORK // max(len(left), len(right))
    if len(left) * len(right) <= _WORK:
        blocks = Indel.opcodes(left, right)
    elif Levenshtein.distance(left, right, score_cutoff=affordable) <= affordable:
        blocks = Levenshtein.opcodes(left, right, score_hint=64)
    else:
        return _between_anchors(left, right) if may_anchor else everything
    spans: list[Span] = []
    for block in blocks:
        if block.tag != "equal":
            a, c = block.src_start, block.dest_start
            if spans and (spans[-1][1], spans[-1][3]) == (a, c):
                a, _, c, _ = spans.pop()
            spans.append((a, block.src_end, c, block.dest_end))
    return spans


def _between_anchors(left: list[int], right: list[int]) -> list[Span]:
    """Anchors are the longest ordered run of the lines that each side has exactly once."""
    counts, places = Counter(left) + Counter(right), {line: n for n, line in enumerate(right)}
    ends: list[int] = []
    chains: list[_Chain] = []
    for i, line in enumerate(left):
        if counts[line] == 2 and (j := places.get(line)) is not None:
            length = bisect_left(ends, j)
            ends[length : length + 1] = [j]
            chains[length : length + 1] = [(i, j, chains[length - 1] if length else None)]
    spans: list[Span] = []
    chain, b, d = chains[-1] if chains else None, len(left), len(right)
    while b >= 0:
        i, j, chain = chain or (-1, -1, None)
        if i + 1 < b or j + 1 < d:
            inner = _align(left[i + 1 : b], right[j + 1 : d], may_anchor=False)
            spans += [
                (w + i + 1, x + i + 1, y + j + 1, z + j + 1) for w, x, y, z in reversed(inner)
            ]
        b, d = i, j
    return spans[::-1]


def count_lines(before: bytes, after: bytes) -> tuple[int, int]:
    """Added and removed; none for binary content."""
    old, new = as_text(before), as_text(after)
    if not (old and new):
        return 0, 0
    if is_too_spread(old.text, new.text):
        return _estimate(before, after)
    return totals(changed_spans(*_middles(old.text, new.text)[1:]))


def _estimate(before: bytes, after: bytes) -> tuple[int, int]:
    """In bounded memory. It misses lines that moved, and some where very many were replaced."""
    old, new = (Counter(crc32(line) % 2**18 for line in BytesIO(each)) for each in (before, after))
    return (new - old).total(), (old - new).total()


def is_too_spread(before: str, after: str) -> bool:
    """Whether a diff would have to compare over `MAX_LINES` lines of either text."""
    if max(len(before), len(after)) <= MAX_LINES:
        return False
    head, old_end, new_end = _extent(before, after)
    return max(before.count("\n", head, old_end), after.count("\n", head, new_end)) > MAX_LINES


def totals(spans: Sequence[Span]) -> tuple[int, int]:
    return sum(d - c for _, _, c, d in spans), sum(b - a for a, b, _, _ in spans)


def diff(before: str, after: str) -> Diff:
    skipped, old, new = _middles(before, after)
    spans = changed_spans(old, new)
    hunks = (format_hunk(hunk, old, new, skipped) for hunk in group_hunks(spans))
    return Diff(displayable("".join(hunks)), *totals(spans))


def _middles(before: str, after: str) -> tuple[int, list[str], list[str]]:
    """How many lines lie before the changes and their context, and the lines from there to their
    end. The others are not split off, as short ones take twenty times their size."""
    head, old_end, new_end = _extent(before, after)
    old, new = before[head:old_end], after[head:new_end]
    return before.count("\n", 0, head), split_lines(old), split_lines(new)


def _extent(before: str, after: str) -> tuple[int, int, int]:
    """Where the changes and their context begin, and where they end in each text."""
    shorter, head, tail = min(len(before), len(after)), 0, 0
    while head + _BLOCK < shorter and after.startswith(before[head : head + _BLOCK], head):
        head += _BLOCK
    while head + tail + 2 * _BLOCK < shorter and after.endswith(
        before[-tail - _BLOCK : -tail or None], 0, len(after) - tail
    ):
        tail += _BLOCK
    end = len(before) - tail
    for _ in range(CONTEXT_LINES + 1):
        head = before.rfind("\n", 0, max(head - 1, 0)) + 1
        end = before.find("\n", end) + 1 or len(before)
    return head, end, end + len(after) - len(before)


def group_hunks(spans: Sequence[Span]) -> list[list[Span]]:
    hunks: list[list[Span]] = []
    for span in spans:
        if hunks and span[0] - hunks[-1][-1][1] <= 2 * CONTEXT_LINES:
            hunks[-1].append(span)
        else:
            hunks.append([span])
    return hunks


def format_hunk(
    hunk: Sequence[Span], old: Sequence[str], new: Sequence[str], skipped: int = 0
) -> str:
    lead = min(CONTEXT_LINES, hunk[0][0])
    trail = min(CONTEXT_LINES, len(old) - hunk[-1][1])
    position = hunk[0][0] - lead
    old_range = _range(position, hunk[-1][1] + trail, skipped)
    rows = [f"@@ -{old_range} +{_range(hunk[0][2] - lead, hunk[-1][3] + trail, skipped)} @@\n"]
    for a, b, c, d in hunk:
        rows += _rows(" ", old[position:a]) + _rows("-", old[a:b]) + _rows("+", new[c:d])
        position = b
    return "".join(rows + _rows(" ", old[position : position + trail]))


def _range(start: int, end: int, skipped: int) -> str:
    return f"{skipped + start + (end > start)},{end - start}"


def _rows(sign: str, lines: Sequence[str]) -> list[str]:
    return [
        sign + line if line.endswith("\n") else f"{sign}{line}\n\\ No newline at end of file\n"
        for line in lines
    ]
