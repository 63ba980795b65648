"""Takes a change to where its file is: an editor's buffer, or the disk."""

import os
from typing import Literal

from handrail.host import files
from handrail.host.editors import Tab
from handrail.host.text import decode
from handrail.protocol.effects import Place
from handrail.protocol.errors import HandrailError
from handrail.tools.base import Bench
from handrail.tools.documents import Document

MAX_BYTES_THROUGH_AN_EDITOR = 2**20

Destination = Literal["disk", "buffer", "draft"]


async def write(
    place: Place, document: Document | None, content: bytes, bench: Bench
) -> Destination:
    """Raises FileChangedError, with nothing written, unless the file is still `document`."""
    if document and (buffer := document.buffer):
        # A draft that was made since the buffer was read takes its place.
        is_current = await bench.editors.buffer(place.path) == buffer
        if not (is_current and await buffer.replace(content.decode())):
            raise files.FileChangedError
        bench.activity.touch([place.path])
        return "draft" if buffer.tab.is_draft else "buffer"
    if await bench.editors.is_unsaved(place.path):
        raise files.FileChangedError
    destination: Destination = "disk"
    if not document:
        files.create(place.path, content)
    elif (tab := bench.editors.tab(place.path)) and _suits_an_editor(document, content):
        destination = await _write_through(tab, document, content, bench)
    else:
        files.replace(place.path, document.raw, content)
    bench.activity.touch([place.path])
    return destination


def _suits_an_editor(document: Document, content: bytes) -> bool:
    if max(len(document.raw), len(content)) > MAX_BYTES_THROUGH_AN_EDITOR:
        return False
    sides = (document.decode(), decode(content, document.encoding))
    path = document.place.path
    return (
        all(side.encoding == "utf-8" and not side.has_unknown_bytes for side in sides)
        and not sides[0].is_stored_with_cr  # an editor would save it with other endings
        and sides[0].mark == sides[1].mark
        and os.access(path, os.W_OK)
        and bool(os.stat(path).st_mode & 0o222)
    )


async def _write_through(tab: Tab, document: Document, content: bytes, bench: Bench) -> Destination:
    path, old = document.place.path, document.decode()
    if files.read(path) != document.raw:  # the editor may not have noticed yet
        raise files.FileChangedError
    outcome = await tab.edit_and_save(old.text, decode(content).text, bool(old.mark))
    if outcome == "changed":
        raise files.FileChangedError
    if outcome == "unfit":
        files.replace(path, document.raw, content)
    elif outcome == "saved":
        await _take_back_additions(path, content, bench)
    return "buffer" if outcome == "unsaved" else "disk"


async def _take_back_additions(path: str, content: bytes, bench: Bench) -> None:
    """Another extension may have changed the text as it was saved. Nobody approved that."""
    found = files.read(path)
    if found is None:
        raise HandrailError("The editor saved the file, but it is gone. Look with list_files.")
    if found != content and not await bench.editors.is_unsaved(path):
        files.replace(path, found, content)
