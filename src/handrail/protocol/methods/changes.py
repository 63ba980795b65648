"""Reviewing, keeping and undoing what tasks changed."""

from typing import Annotated

from msgspec import Meta, Struct

from handrail.protocol.changes import FileTexts, PendingHunks, Restored, TaskDiff
from handrail.protocol.methods.base import Empty, Mutation, Params, Table


class ShowDiff(Params, kw_only=True):
    chat: str | None = None  # by default the latest
    task: str | None = None  # by default the latest that changed anything
    paths: list[str] = []  # absolute; by default all


class Redo(Mutation, kw_only=True):
    """With no task, path or hunk, it takes back the last undo."""

    chat: str | None = None
    task: str | None = None
    paths: list[str] = []
    hunk: Annotated[int, Meta(gt=0)] | None = None
    hunk_id: str | None = None  # instead of `hunk`, whose numbers move while a task runs
    merge: bool = False  # go ahead in a file that has other changes, if the lines do not touch


class Undo(Redo, kw_only=True):
    rewind: bool = False  # also later tasks, and the model forgets them all


class ReadTexts(Params, kw_only=True):
    chat: str
    task: str
    paths: list[str]  # each a file's `absolute` in the task's diff


class SomeTexts(Struct):
    files: list[FileTexts]  # of the first paths, as many as suit one frame; ask again for the rest


class ListPending(Params, kw_only=True):
    """The hunks in a file that are neither kept nor undone, placed in its present text."""

    chat: str | None = None
    path: str


class KeepHunks(Mutation, kw_only=True):
    chat: str
    ids: list[str]


METHODS: Table = {
    "change/diff": (ShowDiff, TaskDiff),
    "change/undo": (Undo, Restored),
    "change/redo": (Redo, Restored),
    "change/texts": (ReadTexts, SomeTexts),
    "change/pending": (ListPending, PendingHunks),
    "change/keep": (KeepHunks, Empty),
}
