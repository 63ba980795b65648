"""One file's bytes with its hunks applied. Lines that no hunk changes keep every byte."""

from collections.abc import Callable

from handrail.host.text import Decoded, as_text, displayable, split_lines
from handrail.policy.redaction.placeholders import OPENING
from handrail.tools.patches.placing import place
from handrail.tools.patches.shapes import Hunk, PatchError, lacks_newline

_MARK = "\ufeff"


def rewrite(content: bytes, hunks: list[Hunk], path: str, view: Callable[[str], str]) -> bytes:
    decoded = as_text(content)
    if not decoded:
        raise PatchError(f"{path} is binary, so a patch cannot change it. Ask for an attachment.")
    added = (text for hunk in hunks for sign, text in hunk.rows if sign == "+")
    if decoded.has_unknown_bytes and not all(text.isascii() for text in added):
        raise PatchError(
            f"{path} is not UTF-8, and the patch adds text that is not ASCII. "
            "Save the file as UTF-8, or ask for a patch in ASCII."
        )
    if decoded.encoding == "utf-8" and any(map(_shows_mark, hunks)):
        decoded = Decoded(_MARK * bool(decoded.mark) + decoded.text)  # git takes it for text
    placed = place(hunks, split_lines(displayable(view(decoded.text))), path)
    text = "".join(_spliced(split_lines(decoded.text), placed))
    if text.count(OPENING) > decoded.text.count(OPENING):
        raise PatchError(
            f"The patch would write {OPENING}…] to {path}, in place of a secret that was not "
            "sent. Ask for a patch that leaves that line alone."
        )
    if not as_text(result := decoded.encode(text)):  # its approval could show none of it
        raise PatchError(f"The patch would make {path} binary. Ask for one without NUL characters.")
    return result


def _shows_mark(hunk: Hunk) -> bool:
    return any(side[0].startswith(_MARK) for side in (hunk.old, hunk.new) if side)


def _spliced(lines: list[str], placed: list[tuple[int, Hunk]]) -> list[str]:
    result: list[str] = []
    copied = 0
    ends_bare = lacks_newline(lines)
    for start, hunk in placed:
        has_true_endings = _has_true_endings(hunk, lines, start)
        position = start
        for sign, text in hunk.rows:
            if sign != " ":
                result += lines[copied:position]
                copied = position + (sign == "-")
            if sign != "+":
                position += 1
            elif has_true_endings or not text.endswith("\n"):
                result.append(text)
            else:
                result.append(_bare(text) + _ending_near(lines, position - 1))
        if lacks_newline(hunk.old) != lacks_newline(hunk.new):
            ends_bare = lacks_newline(hunk.new)
    result += lines[copied:]
    ending = _ending_near(lines, len(lines) - 1)
    ended = [line if line.endswith("\n") else line + ending for line in result]
    if ends_bare and result:
        ended[-1] = _bare(result[-1])
    return ended


def _has_true_endings(hunk: Hunk, lines: list[str], start: int) -> bool:
    """Git shows each line's ending as it is. A model writes LF whatever the file has."""
    old = hunk.old
    pairs = zip(old, lines[start : start + len(old)], strict=True)
    agreed = [a.endswith("\r\n") == b.endswith("\r\n") for a, b in pairs if b.endswith("\n")]
    return all(agreed) if agreed else any(line.endswith("\r\n") for line in hunk.new)


def _ending_near(lines: list[str], index: int) -> str:
    nearby = lines[max(index - 1, 0) : max(index, 0) + 1]
    ended = [line for line in nearby if line.endswith("\n")]
    return "\r\n" if ended and ended[-1].endswith("\r\n") else "\n"


def _bare(line: str) -> str:
    return line[:-2] if line.endswith("\r\n") else line.removesuffix("\n")
