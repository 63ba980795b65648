"""What editors hold. Drafts lie over unsaved buffers, and those over the disk."""

import asyncio
import os
from collections.abc import Iterable
from typing import Protocol, TypeVar

from msgspec import Struct

from handrail.host.activity import FileActivity
from handrail.host.files import digest
from handrail.protocol.errors import HandrailError
from handrail.protocol.methods.context import Diagnostic
from handrail.protocol.methods.editor import (
    Buffer,
    BufferEdited,
    BufferSaved,
    Diagnostics,
    EditAndSave,
    EditBuffer,
    ReadBuffer,
    ReadDiagnostics,
    Saving,
    UnsavedFiles,
)

ANSWER_SECONDS = 15
SERVICE_SECONDS = 90  # a language service may first have to load the project
T = TypeVar("T")


class Editor(Protocol):
    async def request(self, method: str, params: Struct, result: type[T]) -> T: ...


class Tab(Struct, frozen=True):
    """A document in one editor."""

    editor: Editor
    path: str  # as the editor spells it
    is_draft: bool = False

    async def read(self, even_if_saved: bool = False) -> "UnsavedBuffer | None":
        request = ReadBuffer(path=self.path, even_if_saved=even_if_saved)
        found = await self.ask("editor/read", request, Buffer)
        return None if found.text is None else UnsavedBuffer(self, found.version, found.text)

    async def edit_and_save(self, old: str, new: str, has_mark: bool) -> Saving:
        edit = EditAndSave(path=self.path, digest=digest(old.encode()), text=new, has_mark=has_mark)
        return (await self.ask("editor/save", edit, BufferSaved)).outcome

    async def diagnostics(self, settled: bool) -> list[Diagnostic] | None:
        request = ReadDiagnostics(path=self.path, settled=settled)
        return (await self.ask("editor/diagnostics", request, Diagnostics)).found

    async def ask_service(self, method: str, params: Struct, result: type[T]) -> T:
        return await self.ask(method, params, result, SERVICE_SECONDS)

    async def ask(
        self, method: str, params: Struct, result: type[T], seconds: float = ANSWER_SECONDS
    ) -> T:
        try:
            async with asyncio.timeout(seconds):
                return await self.editor.request(method, params, result)
        except TimeoutError:
            raise HandrailError(
                "The editor did not answer. Read the file to see its state."
            ) from None


class UnsavedBuffer(Struct, frozen=True):
    tab: Tab
    version: int
    text: str

    @property
    def digest(self) -> str:
        return digest(self.text.encode())

    async def replace(self, text: str) -> bool:
        """False if the user has typed since the buffer was read."""
        edit = EditBuffer(path=self.tab.path, version=self.version, digest=self.digest, text=text)
        return (await self.tab.ask("editor/edit", edit, BufferEdited)).applied


class ReviewedDraft(Struct, frozen=True):
    source: UnsavedBuffer
    draft: UnsavedBuffer


class Holdings(Struct):
    """Those of one editor, by real path."""

    open: dict[str, Tab] = {}
    unsaved: dict[str, Tab] = {}
    unreadable: set[str] = set()
    drafts: dict[str, Tab] = {}
    sources: dict[str, Tab] = {}  # of the drafts
    reviewed: list[ReviewedDraft] = []
    has_languages: bool = True
    has_models: bool = False


class Editors:
    def __init__(self, activity: FileActivity) -> None:
        self._activity = activity
        self._holdings: dict[Editor, Holdings] = {}

    def report(self, editor: Editor, files: UnsavedFiles) -> None:
        def tabs(paths: Iterable[str]) -> dict[str, Tab]:
            return {os.path.realpath(path): Tab(editor, path) for path in paths}

        held = self._holdings.setdefault(editor, Holdings())
        unsaved = tabs(files.paths)
        self._activity.touch_in_editor(held.unsaved.keys() ^ unsaved.keys())  # typed in, or saved
        held.open, held.unsaved, held.sources = tabs(files.open), unsaved, tabs(files.drafts)
        held.has_languages, held.has_models = files.has_languages, files.has_models
        held.unreadable = set(tabs(files.unreadable))
        held.drafts = {
            path: Tab(editor, files.drafts[source.path], is_draft=True)
            for path, source in held.sources.items()
        }

    def forget(self, editor: Editor) -> None:
        self._holdings.pop(editor, None)

    def held_by(self, editor: Editor) -> Holdings:
        return self._holdings.get(editor) or Holdings()

    def with_models(self) -> list[Editor]:
        return [editor for editor, held in self._holdings.items() if held.has_models]

    def unsaved_paths(self) -> list[str]:
        everything = self._holdings.values()
        return sorted({path for held in everything for path in (*held.unsaved, *held.drafts)})

    def tab(self, path: str) -> Tab | None:
        return next((h.open[path] for h in self._holdings.values() if path in h.open), None)

    def any_tab(self, path: str) -> Tab | None:
        """For questions about a file that need not be open. None if no editor is attached."""
        able = (editor for editor, held in self._holdings.items() if held.has_languages)
        return self.tab(path) or next((Tab(editor, path) for editor in able), None)

    async def buffer(self, path: str, skip_drafts: bool = False) -> UnsavedBuffer | None:
        if any(path in held.unreadable for held in self._holdings.values()):
            raise HandrailError(
                "It has unsaved changes in an editor that Handrail cannot read. "
                "The user has to save it first."
            )
        drafts = [] if skip_drafts else [held.drafts for held in self._holdings.values()]
        for tabs in drafts + [held.unsaved for held in self._holdings.values()]:
            if path in tabs and (found := await tabs[path].read()):
                return found
        return None

    async def is_unsaved(self, path: str) -> bool:
        """Asks every editor, since the report of a first keystroke may still be on its way."""
        for editor, held in list(self._holdings.items()):
            if await held.open.get(path, Tab(editor, path)).read():
                return True
        return await self.buffer(path) is not None
