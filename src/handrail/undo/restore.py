"""Brings files from one state of a task's changes to another, sparing anything else in them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from handrail.host import entries
from handrail.host.diffs import diff, is_too_spread
from handrail.host.editors import Editors, UnsavedBuffer
from handrail.host.entries import Entry
from handrail.host.text import as_text
from handrail.protocol.changes import FileConflict
from handrail.protocol.errors import HandrailError, cause_of
from handrail.undo.hunks import Revision, merge

MAX_CONFLICT_DIFF = 20_000


@dataclass
class Restoration:
    """What one file is to become. Nothing is written before `write`."""

    path: str
    shown: str
    found: Entry | None = None
    wanted: Entry | None = None
    buffer: UnsavedBuffer | None = None
    old_folder: str | None = None
    folder_modes: tuple[int, ...] = ()
    conflict: FileConflict | None = None

    @classmethod
    async def begin(cls, path: str, shown: str, editors: Editors) -> "Restoration":
        restoration = cls(path, shown)
        try:
            buffer = await editors.buffer(path) if await editors.is_unsaved(path) else None
            found = Entry(buffer.text.encode(), 0) if buffer else entries.read(path)
            restoration.buffer, restoration.found, restoration.wanted = buffer, found, found
        except (OSError, HandrailError) as error:
            restoration._fail(error)
        return restoration

    def step(
        self,
        revisions: Sequence[Revision],
        old: Collection[int],
        new: Collection[int],
        may_merge: bool,
        is_sure: bool,
    ) -> None:
        """Go from having the hunks `old` undone to having the hunks `new` undone."""
        for revision in reversed(revisions) if len(new) > len(old) else revisions:
            base, target = revision.state(old), revision.state(new)
            if self.conflict or base == target or _same(self.wanted, target):
                continue
            if revision.change.is_doubtful and len(new) > len(old) and not is_sure:
                reason = (
                    "It changed while a command ran, but may be yours or another chat's. Undo it?"
                )
                self.conflict = FileConflict(self.shown, reason, diff_between(target, base), True)
                continue
            if base and target and base.mode == target.mode and not base.is_link:
                # The task left the mode alone, so the file keeps whichever it has now.
                base, target = Entry(base.content, 0), Entry(target.content, 0)
            if _same(self.wanted, base):
                kept_mode = self.wanted.mode if self.wanted else 0
                self.wanted = target and Entry(target.content, target.mode or kept_mode)
                self.folder_modes = revision.change.folder_modes
            elif (merged := merge(base, self.wanted, target)) and may_merge:
                self.wanted = merged
            else:
                self._record_conflict(base, can_merge=bool(merged))
        if self.buffer and self.wanted is None and not self.conflict:
            self.conflict = FileConflict(self.shown, "It has unsaved changes in an editor.", "")

    async def write(self) -> None:
        if self.conflict or self.wanted == self.found:
            return
        try:
            if self.buffer and self.wanted:
                text = as_text(self.wanted.content)
                if not text or text.has_unknown_bytes or not await self.buffer.replace(text.text):
                    raise HandrailError("It has unsaved changes in an editor.")
                return
            entries.make_folders(self.path, self.folder_modes if self.wanted else ())
            entries.put(self.path, self.found, self.wanted)
            if not _same(entries.read(self.path), self.wanted):
                raise HandrailError("It was written, but does not read back as it should.")
            if self.wanted is None and self.old_folder:
                entries.remove_empty_folders(self.path, self.old_folder)
        except (OSError, HandrailError) as error:
            self._fail(error)

    async def take_back(self) -> None:
        if not self.buffer:
            self.found, self.wanted = entries.read(self.path), self.found
            await self.write()

    def _fail(self, error: OSError | HandrailError) -> None:
        self.conflict = FileConflict(self.shown, cause_of(error), "")

    def _record_conflict(self, base: Entry | None, can_merge: bool) -> None:
        event = "changed" if base and self.wanted else "deleted" if base else "created"
        reason = f"It was {event} by you or by another task."
        if can_merge:
            reason += " The changes do not touch, so they can be merged."
        self.conflict = FileConflict(self.shown, reason, diff_between(base, self.wanted), can_merge)


def diff_between(before: Entry | None, after: Entry | None) -> str:
    old, new = (as_text(entry.content if entry else b"") for entry in (before, after))
    if not (old and new) or is_too_spread(old.text, new.text):
        return ""
    return diff(old.text, new.text).text[:MAX_CONFLICT_DIFF]


def _same(found: Entry | None, expected: Entry | None) -> bool:
    if found is None or expected is None:
        return found is expected
    same_mode = found.mode == expected.mode or not (found.mode and expected.mode)
    return found.content == expected.content and found.is_link == expected.is_link and same_mode
