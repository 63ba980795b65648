"""An editor's documents. A `path` is a file's as the editor spells it, or the URI of a draft."""

from typing import Literal

from msgspec import Struct

from handrail.protocol.methods.base import Empty, Params, Table
from handrail.protocol.methods.context import Diagnostic


class UnsavedFiles(Params, kw_only=True):
    paths: list[str]  # every file with unsaved changes in this editor
    unreadable: list[str] = []  # unsaved too, in an editor that has no text, as a notebook's
    open: list[str] = []  # every file that has a tab
    drafts: dict[str, str] = {}  # by the path of its source, the URI of each draft
    has_languages: bool = True  # false if it answers nothing but `editor/read`
    has_models: bool = False  # it answers the editor's methods in `lm.py`


class ReadBuffer(Params, kw_only=True):
    path: str
    even_if_saved: bool = False  # the file is opened for this if need be


class Buffer(Struct):
    text: str | None  # None if the file has no unsaved changes
    version: int


class EditBuffer(Params, kw_only=True):
    """Give the buffer this text, unsaved, unless its version or its text has moved on."""

    path: str
    version: int
    digest: str  # SHA-256 of its present text as UTF-8
    text: str


class BufferEdited(Struct):
    applied: bool


class EditAndSave(Params, kw_only=True):
    """Give a file with no unsaved changes this text, and save it with nothing else changed."""

    path: str
    digest: str
    text: str
    has_mark: bool  # the file is UTF-8, with a byte-order mark or without


Saving = Literal[
    "saved",
    "typed",  # the user typed in it before the save had ended
    "unsaved",  # it has the edit, but the save failed
    "changed",  # untouched: the user has changed it
    "unfit",  # untouched: the editor would change other bytes too
]


class BufferSaved(Struct):
    outcome: Saving


class ReadDiagnostics(Params, kw_only=True):
    path: str
    settled: bool  # first give the language service a few seconds to see an edit


class Diagnostics(Struct):
    found: list[Diagnostic] | None  # in all open files; None if no service checks this one


class ReadProblems(Params, kw_only=True):
    path: str | None  # a file to check, open or not; None for what is known of all files


class ReadOutline(Params, kw_only=True):
    path: str


class OutlineEntry(Struct):
    line: int  # of its name, counted from 1
    last_line: int
    depth: int


class Outline(Struct):
    entries: list[OutlineEntry]  # none if no service answers


class FindSymbol(Params, kw_only=True):
    path: str
    what: Literal["definition", "references"]
    line: int
    column: int  # in UTF-16 units, counted from 0


class Location(Struct):
    path: str
    line: int


class Locations(Struct):
    found: list[Location]


METHODS: Table = {
    "editor/unsaved": (UnsavedFiles, Empty),
}

EDITOR_METHODS: Table = {
    "editor/read": (ReadBuffer, Buffer),
    "editor/edit": (EditBuffer, BufferEdited),
    "editor/save": (EditAndSave, BufferSaved),
    "editor/diagnostics": (ReadDiagnostics, Diagnostics),
    "editor/problems": (ReadProblems, Diagnostics),
    "editor/outline": (ReadOutline, Outline),
    "editor/find": (FindSymbol, Locations),
}
"""What the engine asks of a client that has called `editor/unsaved`."""
