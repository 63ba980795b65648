"""A diff, once it has been read."""

from msgspec import Struct

from handrail.protocol.errors import HandrailError


class PatchError(HandrailError):
    """The diff is malformed, or does not fit the files."""


class Hunk(Struct):
    line: int  # where it begins in the diff, for errors
    start: int | None = None  # how many of the file's lines come before it, if it says so
    counts: tuple[int, int] | None = None  # as its header states them, which may be wrong
    rows: list[tuple[str, str]] = []  # a sign (space, - or +) and a line with its ending

    @property
    def old(self) -> list[str]:
        return [text for sign, text in self.rows if sign != "+"]

    @property
    def new(self) -> list[str]:
        return [text for sign, text in self.rows if sign != "-"]


class FilePatch(Struct, frozen=True):
    old: str | None  # None if the file is created
    new: str | None  # None if it is deleted
    hunks: list[Hunk]
    executable: bool | None = None
    is_copy: bool = False


class Patch(Struct, frozen=True):
    files: list[FilePatch]

    @property
    def paths(self) -> list[str]:
        """All that it reads or writes."""
        return list(dict.fromkeys(p for file in self.files for p in (file.old, file.new) if p))


def lacks_newline(lines: list[str]) -> bool:
    return bool(lines) and not lines[-1].endswith("\n")


def quoted(text: str) -> str:
    text = text.rstrip("\r\n")
    return repr(text[:120] + "…" * (len(text) > 120))


def malformed(line: int, cause: str) -> PatchError:
    return PatchError(
        f"The diff is malformed at its line {line}: {cause}. "
        "Ask for it again as a unified diff, the way `git diff` prints one."
    )
