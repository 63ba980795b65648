"""Files and selections as sections. Unsaved text comes before the disk's."""

import os
from collections.abc import Sequence
from contextlib import suppress

from handrail.context.lines import Lines
from handrail.context.scope import Scope
from handrail.context.sections import Section, quoted
from handrail.host import files
from handrail.host.text import as_text, displayable
from handrail.models.images import as_image, sendable
from handrail.protocol.effects import Place
from handrail.protocol.errors import HandrailError
from handrail.protocol.methods.context import SelectionAttachment

_PROBLEM_CHARACTERS = 500
_PLACES_CHECKED = 50
MAX_FILE_BYTES = 4 * 2**20  # a file is redacted whole before it is cut


async def file_section(place: Place, scope: Scope, takes_images: bool = False) -> Section:
    raw, is_unsaved = await _content(place, scope)
    name = scope.mask(place.shown)
    if takes_images and as_image(raw):
        return image_section(name, raw)
    text = _text(raw)
    cells = scope.render_notebook(text) if place.path.endswith(".ipynb") else None
    return Section(
        "file",
        name,
        Lines(scope.mask(cells or text)),
        scope.limits.file_characters,
        first_line=1,
        note="Unsaved text from the editor." * is_unsaved,
        source=(place.path, files.digest(raw)),
    )


def image_section(name: str, raw: bytes) -> Section:
    return Section("image", name, image=sendable(raw, "It"))


async def selection_section(
    selection: SelectionAttachment, scope: Scope, is_chosen: bool = False
) -> Section:
    place = scope.admit(selection.path, is_chosen)
    start, end = max(selection.start_line, 1), selection.end_line
    shown = selection.path
    lines: Sequence[str] = Lines(scope.mask_excerpt(selection.text))
    if os.path.isabs(selection.path):
        shown = place.shown
        lines = await _lines_if_secret(place, selection.text, scope) or lines
    name = f"{scope.mask(shown)}:{start}-{end}"
    problem = " ".join(scope.mask(selection.problem).split())[:_PROBLEM_CHARACTERS]
    note = f"The problem: {quoted(problem)}" if problem else ""
    limit = scope.limits.file_characters
    return Section("selection", name, lines, limit, first_line=start, note=note)


async def _lines_if_secret(place: Place, selected: str, scope: Scope) -> list[str] | None:
    """A password that is selected without its name can only be told by the text around it.

    It is looked for by its text, since lines may have moved since it was attached.
    """
    with suppress(OSError, HandrailError):
        text = _text((await _content(place, scope))[0]).replace("\r\n", "\n")
        selected, position = selected.replace("\r\n", "\n").strip("\n"), -1
        plain, masked = text.split("\n"), scope.mask(text).split("\n")
        for _ in range(_PLACES_CHECKED if plain != masked else 0):
            if (position := text.find(selected, position + 1)) < 0:
                break
            first = text.count("\n", 0, position)
            span = slice(first, first + selected.count("\n") + 1)
            if "\n".join(plain[span]).count(selected) > "\n".join(masked[span]).count(selected):
                return masked[span]
    return None


async def _content(place: Place, scope: Scope) -> tuple[bytes, bool]:
    buffer = await scope.editors.buffer(place.path)
    raw = buffer.text.encode() if buffer else files.read(place.path, MAX_FILE_BYTES)
    if raw is None:
        raise HandrailError("It does not exist.")
    return raw, bool(buffer)


def _text(raw: bytes) -> str:
    decoded = as_text(raw)
    if decoded is None:
        raise HandrailError("It is not text.")
    return displayable(decoded.text)
