"""What the lines above a file's hunks say about it."""

import re

from msgspec import Struct

from handrail.tools.patches import names
from handrail.tools.patches.shapes import FilePatch, Hunk, PatchError, malformed, quoted

_FIELD = re.compile(
    r"(diff --git|---|\+\+\+|(?:rename|copy) (?:from|to)|(?:old|new|new file|deleted file) mode"
    r"|index|(?:dis)?similarity index) (.+)"
)


class Section(Struct):
    """The part of a diff that is about one file."""

    line: int
    fields: dict[str, str] = {}
    hunks: list[Hunk] = []

    @property
    def is_from_git(self) -> bool:
        return "diff --git" in self.fields

    def read_field(self, line: str) -> bool:
        found = _FIELD.match(line)
        if found:
            self.fields[found[1]] = found[2].rstrip()
        return bool(found)

    def finish(self, file: str | None) -> FilePatch:
        old, new = (None if n == names.NO_FILE else names.checked(n) for n in self._names(file))
        if "new file mode" in self.fields:
            old = None
        if "deleted file mode" in self.fields:
            new = None
        if not (path := new or old):
            raise malformed(self.line, "neither side names a file")
        modes = [text for key, text in self.fields.items() if key.endswith(("mode", "index"))]
        if any(mode.split(" ")[-1] in ("120000", "160000") for mode in modes):
            raise PatchError(
                f"{quoted(path)} is a link or a submodule, which a patch cannot change. "
                "Ask for a command instead."
            )
        mode = self.fields.get("new mode") or self.fields.get("new file mode")
        hunks = [hunk for hunk in self.hunks if any(sign != " " for sign, _ in hunk.rows)]
        if old == new and not hunks and not mode:
            raise malformed(self.line, f"no line of {quoted(path)} is added or removed")
        executable = mode.endswith("755") if mode else None
        return FilePatch(old, new, hunks, executable, is_copy="copy from" in self.fields)

    def _names(self, file: str | None) -> tuple[str, str]:
        for verb in ("rename", "copy"):
            if moved := self._pair(f"{verb} from", f"{verb} to"):
                return moved
        same = names.git_names(self.fields.get("diff --git", ""))
        if sides := self._pair("---", "+++"):
            if same and names.NO_FILE in sides:  # only git's line tells a prefix from a folder
                return (sides[0], same[1]) if sides[0] == names.NO_FILE else (same[0], sides[1])
            return names.without_prefixes(*sides)
        if same:
            return same
        if file and not self.is_from_git:
            return file, file
        raise malformed(self.line, "no `---` and `+++` lines say which file it changes")

    def _pair(self, old: str, new: str) -> tuple[str, str] | None:
        if old in self.fields and new in self.fields:
            return names.header_name(self.fields[old]), names.header_name(self.fields[new])
        return None
