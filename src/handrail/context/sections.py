"""One part of the context, and its text within a given room.

Every line of data begins with `|` or `NUMBER|`, and no marker does. So a file cannot forge a
marker, and its text needs no escapes that the model would copy into an edit.
"""

from collections.abc import Sequence

from msgspec import Struct, json

from handrail.protocol.messages import Image

_ROOM_FOR_A_CUT_NOTE = 80
_OTHER_LINE_ENDS = {ord(end): f"{end}|" for end in "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"}


class Section(Struct, frozen=True):
    """All its text is already redacted, since half a key would be missed."""

    kind: str
    name: str = ""
    lines: Sequence[str] = ()
    limit: int | None = None  # characters, apart from the markers
    first_line: int | None = None  # set if the lines are numbered
    focus: int = 0  # the index of the line that a cut keeps in the middle
    note: str = ""
    image: Image | None = None
    source: tuple[str, str] | None = None  # the path and digest of a file that this holds
    is_attached: bool = False  # to this very message

    @property
    def label(self) -> str:
        return f"{self.kind} {quoted(self.name)}" if self.name else self.kind

    def framed(self, rows: Sequence[str]) -> str:
        notes = [f"[{self.note}]"] if self.note else []
        return "\n".join([f"<{self.label}>", *rows, *notes, f"</{self.kind}>\n"])


class Fitted(Struct, frozen=True):
    text: str
    cut: str = ""  # in words


def fit(section: Section, room: int) -> Fitted | None:
    """Whole lines around the focus, or else the start of that line. None if nothing fits."""
    room -= len(section.framed([])) + _ROOM_FOR_A_CUT_NOTE
    if room <= 0:
        return None
    room, total = min(room, section.limit or room), len(section.lines)
    start, end = window(section, room)
    rows = [_row(section, index) for index in range(start, end)]
    if len(rows) == total:
        return Fitted(section.framed(rows))
    first = section.first_line or 1
    cut = f"only lines {first + start}-{first + end - 1} of {first + total - 1} are shown"
    if not rows:
        rows = [_row(section, start)[:room]]
        cut = f"only the start of line {first + start} of {first + total - 1} is shown"
    return Fitted(section.framed([*rows, f"[Cut: {cut}.]"]), cut)


def quoted(name: str) -> str:
    return json.encode(name).decode() if name.isprintable() else ascii(name)


def window(section: Section, room: int) -> tuple[int, int]:
    total = len(section.lines)
    start = end = focus = max(0, min(section.focus, total - 1))
    while end - start < total:
        grows_down = end < total and (start == 0 or end - focus <= focus - start)
        room -= len(_row(section, end if grows_down else start - 1)) + 1
        if room < 0:
            break
        start, end = (start, end + 1) if grows_down else (start - 1, end)
    return start, end


def _row(section: Section, index: int) -> str:
    number = "" if section.first_line is None else section.first_line + index
    line = section.lines[index]
    return f"{number}|{line if line.isprintable() else line.translate(_OTHER_LINE_ENDS)}"
