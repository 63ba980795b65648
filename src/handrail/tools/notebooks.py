"""Jupyter notebooks: read as cells, and changed without touching a byte of the other cells."""

import json
import re
from collections.abc import Callable
from typing import Any

import msgspec

from handrail.host.text import split_lines
from handrail.protocol.errors import HandrailError

OUTPUT_CHARACTERS = 2000
_SEPARATOR = "\n\0\n"  # no edit can match across it


class _Output(msgspec.Struct):
    text: str | list[str] = ""
    data: dict[str, Any] = {}
    ename: str | None = None
    evalue: object = ""

    def __post_init__(self) -> None:  # msgspec takes a `TypeError` in here for invalid input
        self.text = "".join(self.text or self.data.get("text/plain") or "")


class _Cell(msgspec.Struct):
    cell_type: str
    source: msgspec.Raw
    outputs: list[_Output] = []

    def __post_init__(self) -> None:
        msgspec.json.decode(self.source, type=str | list[str])

    @property
    def text(self) -> str:
        return "".join(json.loads(bytes(self.source)))


class _Notebook(msgspec.Struct):
    cells: list[msgspec.Raw]


def render(text: str) -> str | None:
    """None if the text is no notebook, so that a broken one can be read and mended as JSON."""
    cells = _cells(text)
    if cells is None:
        return None
    rows = []
    for number, (_, cell) in enumerate(cells, 1):
        rows += [f"# %% cell {number} [{cell.cell_type}]", cell.text]
        if printed := "\n".join(map(_describe, cell.outputs)):
            cut = "\n[... more output]" * (len(printed) > OUTPUT_CHARACTERS)
            rows += [f"# %% output of cell {number}", printed[:OUTPUT_CHARACTERS] + cut]
    return "\n".join(rows)


def change_sources(text: str, change: Callable[[str], str]) -> str | None:
    """Apply `change` to the sources of all cells at once. None if the text is no notebook."""
    cells = _cells(text)
    if cells is None:
        return None
    sources = change(_SEPARATOR.join(cell.text for _, cell in cells)).split(_SEPARATOR)
    if len(sources) != len(cells):
        raise HandrailError("An edit must stay inside the source of one cell.")
    pieces, position = [], text.index('"cells"')
    pieces.append(text[:position])
    for (whole, cell), source in zip(cells, sources, strict=True):
        start = text.index(whole, position)
        changed = whole if source == cell.text else _with_source(whole, cell, source)
        pieces += [text[position:start], changed]
        position = start + len(whole)
    return "".join(pieces) + text[position:]


def _cells(text: str) -> list[tuple[str, _Cell]] | None:
    try:
        raws = msgspec.json.decode(text, type=_Notebook).cells
        return [(bytes(raw).decode(), msgspec.json.decode(raw, type=_Cell)) for raw in raws] or None
    except (msgspec.DecodeError, UnicodeError):
        return None


def _with_source(whole: str, cell: _Cell, source: str) -> str:
    old = bytes(cell.source).decode()
    if old.startswith('"'):
        new = json.dumps(source, ensure_ascii=False)
    else:
        layout = re.match(r"\[(\s*)", old)
        lead, close = layout[1] if layout else "", old[len(old[:-1].rstrip()) :]
        lines = (json.dumps(line, ensure_ascii=False) for line in split_lines(source))
        new = "[" + lead + f",{lead}".join(lines) + close if source else "[]"
    for key in re.finditer(r'"source"\s*:\s*', whole):  # metadata may use the same key
        if whole.startswith(old, key.end()):
            changed = whole[: key.end()] + new + whole[key.end() + len(old) :]
            if msgspec.json.decode(changed, type=_Cell).text == source:
                return changed
    raise HandrailError("The source of this cell could not be located. Nothing was written.")


def _describe(output: _Output) -> str:
    if output.ename is not None:
        return f"{output.ename}: {output.evalue}"
    left_out = [f"[{kind} left out]" for kind in output.data if kind != "text/plain"]
    return "\n".join(filter(None, ["".join(output.text).rstrip("\n"), *left_out]))
