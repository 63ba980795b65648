"""Exact replacements that leave every other character, line endings included, as it was."""

import re
from collections.abc import Callable

from handrail.host.diffs import changed_spans
from handrail.host.text import displayable, lines_of, split_lines
from handrail.protocol.errors import HandrailError
from handrail.tools.paging import numbered

_MOST_LINES_SHOWN = 40


def replace(
    text: str, old: str, new: str, everywhere: bool, view: Callable[[str], str] = str
) -> tuple[str, int]:
    """The new text and the number of places changed. CRLF and LF count as the same.

    `view` gives the text as the model reads it, for quoting in an error.
    """
    old, new = _with_lf(old), _with_lf(new)
    plain = _with_lf(text)
    starts = _occurrences(plain, old, overlapping=not everywhere)
    # The model cannot see that the final newline is missing, and it stays missing.
    last = len(plain) - len(old) + 1
    is_free = not starts or (everywhere and starts[-1] + len(old) <= last)
    if is_free and old.endswith("\n") and old.strip() and plain.endswith(old[:-1]):
        starts.append(last)
    if not starts:
        raise HandrailError(f"old_text was found 0 times.\n{_nearest(view(plain), old)}")
    if len(starts) > 1 and not everywhere:
        raise HandrailError(_ambiguous(len(starts), view(plain), old))

    pieces, position, passed = [], 0, 0  # the last two count in `text` and in `plain`
    for start in starts:
        end = min(start + len(old), len(plain))
        if end - start < len(old):
            new = new.removesuffix("\n")
        length, gap, passed = end - start, start - passed, end
        start = _advanced(text, position, gap)
        end = _advanced(text, start, length)
        _check_boundary(text, start)
        ending = _ending_near(text, start) if len(plain) < len(text) and "\n" in new else "\n"
        pieces += [text[position:start], with_endings_of(text[start:end], new, ending)]
        position = end
    return "".join(pieces) + text[position:], len(starts)


def count(text: str, old: str) -> int:
    """Far quicker than replacing it everywhere."""
    return _with_lf(text).count(_with_lf(old))


def rewrite(text: str, content: str) -> str:
    """`content` in the line endings of `text`."""
    content = content.removeprefix("\ufeff")
    if "\n" not in text:
        return content
    result = with_endings_of(text, _with_lf(content), _ending_near(text, 0))
    trimmed = re.sub(r"\r?\n\Z", "", result)
    # A missing final newline stays missing, unless adding it is the whole point.
    return trimmed if not text.endswith("\n") and trimmed != text else result


def with_endings_of(original: str, new: str, ending: str) -> str:
    """Lines of `new` that `original` has keep their ending; others take their neighbour's."""
    if "\r\n" not in original:
        return new.replace("\n", ending)
    old_lines, new_lines = split_lines(original), split_lines(new)
    result: list[str] = []
    position = 0
    for a, b, c, d in changed_spans([_with_lf(line) for line in old_lines], new_lines):
        neighbour = old_lines[a if a < b else max(a - 1, 0)]
        if neighbour.endswith("\n"):
            ending = "\r\n" if neighbour.endswith("\r\n") else "\n"
        result += old_lines[position:a] + [line.replace("\n", ending) for line in new_lines[c:d]]
        position = b
    return "".join(result + old_lines[position:])


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def _advanced(text: str, position: int, characters: int) -> int:
    """The position after so many characters, of which a CRLF is one."""
    while characters:
        end = position + characters
        position, characters = end, text.count("\r\n", position, end + 1)
    return position


def _ending_near(text: str, position: int) -> str:
    newline = text.find("\n", position)
    if newline < 0:
        newline = text.rfind("\n")
    return "\r\n" if text[newline - 1 : newline] == "\r" else "\n"


def _occurrences(text: str, part: str, overlapping: bool) -> list[int]:
    starts = []
    start = text.find(part)
    while start >= 0:
        starts.append(start)
        start = text.find(part, start + (1 if overlapping and len(starts) < 2 else len(part)))
    return starts


def _check_boundary(text: str, start: int) -> None:
    """In GBK or Shift-JIS, the second byte of a character can look like ASCII."""
    if start and "\udc80" <= text[start - 1] <= "\udcff" and text[start] >= "@":
        raise HandrailError(
            "The file is not UTF-8, and the match may begin inside a character. Name its encoding."
        )


def _ambiguous(times: int, text: str, old: str) -> str:
    lines, starts = lines_of(text), _occurrences(text, old, overlapping=True)
    numbers = dict.fromkeys(text.count("\n", 0, start) + 1 for start in starts[:10])
    rows = "\n".join(f"{number}|{lines[number - 1][:200]}" for number in numbers)
    return (
        f"old_text was found {times} times.\nAdd surrounding lines to make it unique, "
        f"or set replace_all. It starts on these lines:\n{displayable(rows)}"
    )


def _nearest(text: str, old: str) -> str:
    from rapidfuzz import fuzz, process

    lines, wanted = lines_of(displayable(text)), old.split("\n")
    if not lines:
        return "The file is empty."
    stripped = [line.strip()[:400] for line in lines]
    telling = sorted(enumerate(wanted), key=lambda pair: -len(pair[1].strip()))[:5]
    starts = {
        max(index - offset, 0)
        for offset, line in telling
        for _, _, index in process.extract(line.strip()[:400], stripped, scorer=fuzz.ratio)
    }
    size = min(len(wanted), _MOST_LINES_SHOWN)
    sought = "\n".join(line.strip()[:400] for line in wanted[:size])
    best = max(sorted(starts), key=lambda s: fuzz.ratio(sought, "\n".join(stripped[s : s + size])))
    rows = "\n".join(numbered(lines, max(best - 1, 1), best + size + 2))
    return f"Copy it exactly, with its whitespace and no line numbers. The nearest lines:\n{rows}"
