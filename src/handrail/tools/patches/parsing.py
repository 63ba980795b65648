"""Reads a diff in one pass. A hunk ends where the next thing begins, whatever its counts say."""

import re

from handrail.tools.patches import names
from handrail.tools.patches.headers import Section
from handrail.tools.patches.limits import MAX_DIFF_CHARACTERS, MAX_DIFF_LINES, MAX_FILES
from handrail.tools.patches.shapes import Hunk, Patch, PatchError, malformed, quoted

_RANGES = re.compile(r"@@ ?-(\d{1,9})(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))?(?![\d,])")
_BETWEEN_FILES = ("diff ", "Index: ", "Only in ", "```")
_BINARY = re.compile(r"GIT binary patch|Binary files .* differ")


def parse_patch(diff: str, file: str | None = None) -> Patch:
    """`file` is the target of hunks that have no header."""
    if len(diff) > MAX_DIFF_CHARACTERS or diff.count("\n") > MAX_DIFF_LINES:
        raise PatchError(
            f"The diff has over {MAX_DIFF_CHARACTERS:,} characters or {MAX_DIFF_LINES:,} lines. "
            "Ask for it in smaller parts."
        )
    target = names.checked(file.replace("\\", "/")) if file else None
    sections = _Reader(_lines(diff)).read()
    if not sections:
        raise malformed(1, "it has no `@@` hunk, and no line that begins with + or -")
    return Patch([section.finish(target) for section in sections])


def _lines(diff: str) -> list[str]:
    diff = diff.removeprefix("\ufeff")
    # In git's output only the files' own lines end in CR. If all do, it was added on the way.
    if diff.count("\n") == diff.count("\r\n"):
        diff = diff.replace("\r\n", "\n")
    return diff.removesuffix("\n").split("\n")


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._at = 0
        self._sections: list[Section] = []

    def read(self) -> list[Section]:
        has_landmarks = any(
            line.startswith(("@@", "diff --git ")) or self._names_at(index)
            for index, line in enumerate(self._lines)
        )
        while self._at < len(self._lines):
            line = self._lines[self._at]
            section = self._sections[-1] if self._sections else None
            if line.startswith("diff --git "):
                self._begin_section().read_field(line)
            elif self._names_at(self._at):
                if not section or section.hunks or "---" in section.fields:
                    section = self._begin_section()
                section.read_field(line)
                self._at += 1
                section.read_field(self._lines[self._at])
            elif line.startswith("@@@"):
                raise malformed(self._at + 1, "it is the combined diff of a merge")
            elif _BINARY.match(line):
                raise PatchError("A patch cannot change a binary file. Ask for an attachment.")
            elif line.startswith("@@") or self._begins_bare_hunk(line, has_landmarks):
                self._read_hunk(section or self._begin_section())
                continue
            elif section and section.hunks and line.startswith(("+", "-")) and line != "-- ":
                raise malformed(self._at + 1, f"{quoted(line)} is outside any hunk")
            elif section and not section.hunks:
                section.read_field(line)
            self._at += 1
        return self._sections

    def _begins_bare_hunk(self, line: str, has_landmarks: bool) -> bool:
        """One with no `@@` line: right after the names, or in a diff that is nothing else."""
        if not line.startswith((" ", "+", "-")):
            return False
        if not self._sections:
            return not has_landmarks
        return not self._sections[-1].hunks

    def _begin_section(self) -> Section:
        if len(self._sections) == MAX_FILES:
            raise PatchError(f"The diff has over {MAX_FILES} files. Ask for it in smaller parts.")
        self._sections.append(Section(self._at + 1))
        return self._sections[-1]

    def _read_hunk(self, section: Section) -> None:
        hunk = _hunk_under(self._lines[self._at], self._at + 1)
        section.hunks.append(hunk)
        self._at += self._lines[self._at].startswith("@@")
        old_left, new_left = hunk.counts or (-1, -1)
        blanks = 0  # empty lines are context that lost its space, unless nothing follows them
        while self._at < len(self._lines):
            line = self._lines[self._at]
            sign = line[:1]
            if line.startswith(("@@", *_BETWEEN_FILES)) or _BINARY.match(line):
                break
            if self._begins_next_file(section, is_counted=min(old_left, new_left) > blanks):
                break
            is_complete = old_left == new_left and 0 <= old_left <= blanks
            if line in ("", "\r"):
                blanks += 1
            elif sign == "\\" and hunk.rows and re.match(r"\\ ?\w+ ", line):
                hunk.rows[-1] = (hunk.rows[-1][0], hunk.rows[-1][1].removesuffix("\n"))
            elif is_complete and (sign not in " +-" or self._is_mail_signature()):
                break
            elif sign in " +-":
                hunk.rows += [(" ", "\n")] * blanks + [(sign, f"{line[1:]}\n")]
                old_left -= blanks + (sign != "+")
                new_left -= blanks + (sign != "-")
                blanks = 0
            else:
                raise malformed(self._at + 1, f"{quoted(line)} begins with no space, + or -")
            self._at += 1

    def _begins_next_file(self, section: Section, is_counted: bool) -> bool:
        """Removing `-- x` and adding `++ y` looks just like a header."""
        if not (sides := self._names_at(self._at)):
            return False
        has_prefixes = names.has_prefixes(*sides) or names.NO_FILE in sides
        has_hunk = self._line(self._at + 2).startswith("@@")
        if section.is_from_git:  # the next file would be expected to have git's line too
            return has_prefixes and has_hunk and not is_counted
        return has_prefixes or (has_hunk and (sides[0] == sides[1] or not is_counted))

    def _is_mail_signature(self) -> bool:
        """`git format-patch` ends with one, which holds git's version."""
        return self._lines[self._at] == "-- " and self._line(self._at + 1)[:1].isdigit()

    def _names_at(self, index: int) -> tuple[str, str] | None:
        old, new = self._lines[index], self._line(index + 1)
        if old.startswith("--- ") and new.startswith("+++ "):
            return names.header_name(old[4:]), names.header_name(new[4:])
        return None

    def _line(self, index: int) -> str:
        return self._lines[index] if index < len(self._lines) else ""


def _hunk_under(header: str, line: int) -> Hunk:
    if not (ranges := _RANGES.match(header)):
        return Hunk(line)
    first, old, new = (int(number or 1) for number in ranges.groups())
    # An empty range is numbered by the line before it.
    return Hunk(line, max(first - (old > 0), 0), (old, new))
