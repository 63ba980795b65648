"""The changes of one task to one file, cut into hunks that can be undone one by one."""

import stat
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise

from handrail.host.diffs import MAX_LINES, changed_spans, format_hunk, group_hunks
from handrail.host.entries import Entry
from handrail.host.files import digest
from handrail.host.text import Decoded, as_text, displayable, split_lines
from handrail.protocol.changes import Change, Version
from handrail.protocol.errors import HandrailError


class Revision:
    """One unbroken run of changes. Its hunks are numbered from `first`."""

    def __init__(self, change: Change, blob: Callable[[str], bytes | None], first: int) -> None:
        self.change = change
        self.before = _entry(change.before, change, blob)
        self.after = _entry(change.after, change, blob)
        old, new = _text(self.before), _text(self.after)
        self._form = new
        self._old, self._new = (split_lines(t.text) if t else [] for t in (old, new))
        self.is_text = bool(old and new and old.mark == new.mark)
        self.spans = changed_spans(self._old, self._new) if self.is_text else []
        self._hunks = group_hunks(self.spans)
        self.numbers = range(first, first + max(len(self._hunks), 1))

    def state(self, undone: Collection[int]) -> Entry | None:
        """The file with these hunks undone and the others in place."""
        flags = [number in undone for number in self.numbers]
        if all(flags) or not any(flags):
            return self.before if flags[0] else self.after
        assert self._form and self.after
        kept = [
            span for hunk, flag in zip(self._hunks, flags, strict=True) if not flag for span in hunk
        ]
        lines = _apply([(a, b, self._new[c:d]) for a, b, c, d in kept], self._old)
        return Entry(self._form.encode("".join(lines)), self.after.mode)

    def diffs(self) -> dict[int, str]:
        hunks = [displayable(format_hunk(hunk, self._old, self._new)) for hunk in self._hunks]
        texts = [self._mode_note() + hunks[0], *hunks[1:]] if hunks else [self._note()]
        return dict(zip(self.numbers, texts, strict=True))

    def start_line(self, number: int) -> int:
        return self._hunks[number - self.numbers.start][0][2] + 1 if self._hunks else 1

    def places(self, undone: Collection[int], present: Entry | None) -> dict[int, tuple[int, int]]:
        """The first line and length, in the present file, of each hunk that stands untouched."""
        now, then = _text(present), _text(self.state(undone))
        if not (present and now and then):
            return {}
        moves = changed_spans(split_lines(then.text), split_lines(now.text))
        places, shift = {}, 0
        for number, hunk in zip(self.numbers, self._hunks, strict=False):
            start, end = hunk[0][2] + shift, hunk[-1][3] + shift
            if number in undone:
                shift += sum((b - a) - (d - c) for a, b, c, d in hunk)
            elif not any(a < max(end, start + 1) and b > start for a, b, _, _ in moves):
                moved = sum((d - c) - (b - a) for a, b, c, d in moves if b <= start)
                places[number] = (start + moved + 1, end - start)
        return places

    def _mode_note(self) -> str:
        old, new = (entry.mode if entry else 0 for entry in (self.before, self.after))
        if old and new and old != new:
            return f"\\ Mode {stat.filemode(old)} became {stat.filemode(new)}\n"
        return ""

    def _note(self) -> str:
        old, new = (len(entry.content) if entry else 0 for entry in (self.before, self.after))
        if self.is_text:
            return self._mode_note() or "\\ Empty file\n"
        is_long = any(map(_has_too_many_lines, (self.before, self.after)))
        reason = f"Over {MAX_LINES:,} lines" if is_long else "Not text"
        return f"\\ {reason}: {old:,} bytes became {new:,}\n"


def revisions(changes: Sequence[Change], blob: Callable[[str], bytes | None]) -> list[Revision]:
    made: list[Revision] = []
    for change in changes:
        made.append(Revision(change, blob, made[-1].numbers.stop if made else 1))
    return made


def merge(base: Entry | None, found: Entry | None, wanted: Entry | None) -> Entry | None:
    """`found` with the step from `base` to `wanted` made in it. None if their lines touch."""
    texts = [_text(entry) if entry else None for entry in (base, found, wanted)]
    if not (found and texts[0] and texts[1] and texts[2]):
        return None
    old, theirs, ours = (split_lines(text.text) for text in texts if text)
    edits = sorted(
        {
            (a, b, tuple(new[c:d]))
            for new in (theirs, ours)
            for a, b, c, d in changed_spans(old, new)
        }
    )
    if any(later[0] <= earlier[1] for earlier, later in pairwise(edits)):
        return None
    return Entry(texts[1].encode("".join(_apply(edits, old))), found.mode)


def _apply(edits: Sequence[tuple[int, int, Sequence[str]]], lines: Sequence[str]) -> list[str]:
    result: list[str] = []
    position = 0
    for start, end, replacement in edits:
        result += [*lines[position:start], *replacement]
        position = end
    return [*result, *lines[position:]]


def _text(entry: Entry | None) -> Decoded | None:
    if entry is None:
        return Decoded("")
    return None if entry.is_link or _has_too_many_lines(entry) else as_text(entry.content)


def _has_too_many_lines(entry: Entry | None) -> bool:
    return bool(entry and entry.content.count(b"\n") > MAX_LINES)


def _entry(
    version: Version | None, change: Change, blob: Callable[[str], bytes | None]
) -> Entry | None:
    if version is None:
        return None
    content = blob(version.digest)
    if content is None or digest(content) != version.digest:
        raise HandrailError(
            f"The saved copy of {change.shown} is missing or damaged, so nothing was changed. "
            "Copies are dropped, oldest first, past `max_megabytes` under [undo] in config.toml. "
            "Name other files to go on without this one."
        )
    return Entry(content, version.mode)
