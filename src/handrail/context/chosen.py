"""What the user has attached or pinned."""

import os
from typing import assert_never

from msgspec.structs import replace

from handrail.context.documents import file_section, image_section, selection_section
from handrail.context.lines import Lines
from handrail.context.scope import Scope
from handrail.context.sections import Section
from handrail.host import ripgrep
from handrail.host.files import digest
from handrail.host.paths import place_of
from handrail.host.text import lines_of
from handrail.protocol.effects import Place
from handrail.protocol.methods.context import (
    Attachment,
    ImageAttachment,
    PasteAttachment,
    PathAttachment,
    SelectionAttachment,
)


async def attachment_section(attachment: Attachment, scope: Scope) -> Section:
    match attachment:
        case PathAttachment(path):
            place = scope.admit(path, is_chosen=True)
            if os.path.isdir(place.path):
                return await _folder_section(place, scope)
            return await file_section(place, scope, takes_images=True)
        case SelectionAttachment():
            section = await selection_section(attachment, scope, is_chosen=True)
            return replace(section, kind="excerpt")
        case PasteAttachment(text):
            masked = scope.mask_excerpt(text)
            return Section("paste", digest(masked.encode())[:6], Lines(masked))
        case ImageAttachment(name, image):
            scope.admit(name, is_chosen=True)
            return image_section(scope.mask(name), image.data)
        case _:
            assert_never(attachment)


def attachment_name(attachment: Attachment, scope: Scope) -> str:
    match attachment:
        case PathAttachment(path):
            return shown_name(path, scope)
        case SelectionAttachment(path, start, end):
            return f"{shown_name(path, scope)}:{start}-{end}"
        case PasteAttachment():
            return "Pasted text"
        case ImageAttachment(name):
            return scope.mask(name)
        case _:
            assert_never(attachment)


def shown_name(path: str, scope: Scope) -> str:
    return scope.mask(place_of(path, scope.folders).shown)


async def _folder_section(place: Place, scope: Scope) -> Section:
    found, is_complete = await ripgrep.list_files(place.path, ())
    visible = (path for path in found if not scope.privacy.objection(path))
    names = sorted(path[len(place.path) :].lstrip(os.sep).replace(os.sep, "/") for path in visible)
    names.sort(key=lambda name: name.count("/"))  # a cut then takes the deepest
    return Section(
        "folder",
        scope.mask(place.shown),
        lines_of(scope.mask("\n".join(names))),
        scope.limits.file_characters,
        note="" if is_complete else "The folder is too large to list whole.",
    )
