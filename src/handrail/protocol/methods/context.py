"""What goes to the model beside a prompt. The engine reads, ranks, bounds and redacts it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from handrail.protocol.messages import Image
from handrail.protocol.methods.base import Access, Params, Table


class _Attachment(Struct, tag_field="type", forbid_unknown_fields=True):
    pass


class PathAttachment(_Attachment, tag="path"):
    path: str  # absolute: a file, an image file or a folder


class SelectionAttachment(_Attachment, tag="selection"):
    path: str  # or the name of an untitled document
    start_line: int  # lines count from 1 throughout, and the last is included
    end_line: int
    text: str
    problem: str = ""  # a diagnostic on these lines; it may quote them, so it shares their fate


class PasteAttachment(_Attachment, tag="paste"):
    text: str


class ImageAttachment(_Attachment, tag="picture"):
    name: str
    image: Image


Attachment = PathAttachment | SelectionAttachment | PasteAttachment | ImageAttachment


class Diagnostic(Struct):
    path: str
    line: int
    severity: Literal["error", "warning", "info"]
    message: str
    source: str = ""


class EditorContext(Params, kw_only=True):
    active_file: str | None = None
    language: Annotated[str, Meta(max_length=100)] = "plaintext"  # of that file
    cursor_line: int = 1
    selection: SelectionAttachment | None = None
    open_tabs: list[str] = []
    diagnostics: list[Diagnostic] = []


class ContextRequest(Params, kw_only=True):
    prompt: str
    folders: list[str]
    chat: str | None = None
    attachments: list[Attachment] = []
    pinned: list[str] = []  # these and the attachments go even without `ide_context`
    ide_context: bool = True
    editor: EditorContext | None = None
    # These four are as in `task/start`.
    agent: str | None = None
    continue_latest: bool = False
    access: Access | None = None  # without it, a reviewed message does not tell the model the mode
    trusted: bool | None = None  # without it, git runs only if trust has been granted before


class ContextPreview(Struct):
    text: str  # exactly what would leave, the prompt included
    images: list[str]  # the names of those that would
    left_out: list[str]  # what was excluded or cut, in words
    token: str  # as `reviewed` in `task/start`, it sends just this


class FindPaths(Params, kw_only=True):
    query: str
    folders: list[str]
    limit: int = 20


class FoundPath(Struct):
    path: str
    shown: str  # distinct also where roots or files share a name
    is_folder: bool


class FoundPaths(Struct):
    paths: list[FoundPath]


METHODS: Table = {
    "context/preview": (ContextRequest, ContextPreview),
    "context/find": (FindPaths, FoundPaths),
}
