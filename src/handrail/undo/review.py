"""What the tasks of a chat changed, by task, file and hunk."""

import os
import re
from collections import Counter
from collections.abc import Sequence

from handrail.agent.journal import Journal
from handrail.host.diffs import totals
from handrail.host.editors import Editors
from handrail.host.files import digest
from handrail.host.paths import is_within
from handrail.host.text import for_display
from handrail.protocol.changes import FileDiff, FileTexts, Hunk, PendingHunk, PendingHunks, TaskDiff
from handrail.protocol.errors import HandrailError, UsageError
from handrail.undo.hunks import Revision, revisions
from handrail.undo.restore import Restoration

_TEXTS_BYTES = 4 * 2**20


class Review:
    def __init__(self, journal: Journal) -> None:
        self.journal, self._tasks = journal, journal.tallies
        self._revised: dict[tuple[str, str], list[Revision]] = {}

    def diff(self, task: str | None, paths: Sequence[str]) -> TaskDiff:
        changing = (
            t for t, tally in reversed(self._tasks.items()) if tally.changes or tally.not_covered
        )
        task = self.known(task or next(changing, self.journal.task))
        files = []
        for path in self.paths(task, paths):
            made, undone = self.revisions(task, path), self.undone(task, path)
            spans = [span for revision in made for span in revision.spans]
            diffs = [(n, r.start_line(n), text) for r in made for n, text in r.diffs().items()]
            files.append(
                FileDiff(
                    made[0].change.shown,
                    path,
                    "deleted" if not made[-1].after else "changed" if made[0].before else "created",
                    *totals(spans),
                    [Hunk(n, line, text, n in undone) for n, line, text in diffs],
                )
            )
        return TaskDiff(self.journal.chat, task, files, self._tasks[task].beyond_undo)

    def known(self, task: str) -> str:
        if task not in self._tasks:
            raise UsageError(f"Chat {self.journal.chat} has no task {task}. See `handrail diff`.")
        return task

    def paths(self, task: str, wanted: Sequence[str]) -> list[str]:
        tally = self._tasks[task]
        for path in wanted:
            if not selected([*tally.changes, *tally.folders.all], [path]):
                raise UsageError(f"Task {task} did not change {path}. See `handrail diff`.")
        return selected(list(tally.changes), wanted)

    def hunks(self, task: str, path: str) -> set[int]:
        return set(range(1, self.revisions(task, path)[-1].numbers.stop))

    def undone(self, task: str, path: str) -> set[int]:
        return set(self.journal.undone.get(task, {}).get(path, ()))

    def revisions(self, task: str, path: str) -> list[Revision]:
        if (task, path) not in self._revised:
            self._revised[task, path] = revisions(
                self._tasks[task].changes[path], self.journal.blob
            )
        return self._revised[task, path]

    def texts(self, task: str, paths: Sequence[str]) -> list[FileTexts]:
        """Of as many of the first paths as have room, and at least of one."""
        changes, room = self._tasks[self.known(task)].changes, _TEXTS_BYTES
        files: list[FileTexts] = []
        for path in paths:
            made = self.revisions(task, path if path in changes else self.paths(task, [path])[0])
            sides = [entry.content if entry else None for entry in (made[0].before, made[-1].after)]
            room -= sum(len(side or b"") for side in sides)
            if files and room < 0:
                break
            files.append(FileTexts(made[0].change.path, *map(for_display, sides)))
        return files

    async def pending(self, path: str, editors: Editors) -> PendingHunks:
        path = os.path.realpath(path)
        present = (await Restoration.begin(path, path, editors)).found
        hunks = []
        for task in [task for task, tally in self._tasks.items() if path in tally.changes]:
            try:
                ids, undone = self.hunk_ids(task, path), self.undone(task, path)
            except HandrailError:  # its copies have been dropped
                continue
            for revision in self.revisions(task, path):
                diffs = revision.diffs()
                hunks += [
                    PendingHunk(self.journal.chat, task, ids[number], line, lines, diffs[number])
                    for number, (line, lines) in revision.places(undone, present).items()
                    if ids[number] not in self.journal.kept
                ]
        return PendingHunks(sorted(hunks, key=lambda hunk: hunk.line))

    def hunk_ids(self, task: str, path: str) -> dict[int, str]:
        """Unlike its number, a hunk's id stays the same as the task changes the file further."""
        ids: dict[int, str] = {}
        taken: Counter[str] = Counter()
        for revision in self.revisions(task, path):
            for number, text in revision.diffs().items():
                content = re.sub(r"(?m)^[ @].*\n", "", text)
                taken[content] += 1
                ids[number] = digest(os.fsencode(f"{task}{path}{taken[content]}{content}"))[:16]
        return ids


def selected(paths: list[str], wanted: Sequence[str]) -> list[str]:
    """A name may be a folder, or a link to what was changed, or a link that was itself changed."""
    spellings = {os.path.realpath(name) for name in wanted}
    spellings |= {
        os.path.join(os.path.realpath(os.path.dirname(n)), os.path.basename(n)) for n in wanted
    }
    return [p for p in paths if not wanted or any(is_within(p, name) for name in spellings)]
