"""Changes to files, as undo keeps them and as clients review them."""

from typing import Literal

from msgspec import Struct


class Version(Struct, array_like=True, frozen=True):
    digest: str  # names the blob; for a link, the blob is its target
    mode: int = 0  # 0 where the change left the mode alone


class Change(Struct, omit_defaults=True, frozen=True):
    path: str
    shown: str
    before: Version | None
    after: Version | None
    old_folder: str | None = None  # of a new file: the nearest folder that was there before
    added: int = 0
    removed: int = 0
    folder_modes: tuple[int, ...] = ()  # of a deleted file: those of the folders that went with it
    is_doubtful: bool = False  # the user or another chat may have made it, while a command ran


class Hunk(Struct):
    number: int
    line: int  # where it starts in the changed file
    diff: str
    undone: bool


class PendingHunk(Struct):
    chat: str
    task: str
    id: str
    line: int
    lines: int  # 0 where it only removed some
    diff: str


class PendingHunks(Struct):
    hunks: list[PendingHunk]


class FileTexts(Struct):
    """For a diff editor. A side is None where there is no file, or no text."""

    path: str  # absolute
    before: str | None
    after: str | None


class FileDiff(Struct):
    path: str
    absolute: str
    kind: Literal["created", "changed", "deleted"]
    added: int
    removed: int
    hunks: list[Hunk]


class TaskDiff(Struct):
    chat: str
    task: str
    files: list[FileDiff]
    not_covered: list[str]


class FileConflict(Struct):
    path: str
    reason: str
    diff: str  # what has happened to the file since
    can_merge: bool = False


class Restored(Struct):
    chat: str
    files: list[str]  # read back and found right
    conflicts: list[FileConflict]  # left exactly as they were
    not_covered: list[str]
    rewound_tasks: int  # hidden from the model after this
