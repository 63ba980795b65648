"""Removes the folders that tasks made, where nothing is left in them, and makes them again."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from handrail.agent.journal import Journal
from handrail.agent.made_folders import folders_above
from handrail.host import entries
from handrail.host.paths import place_of
from handrail.protocol.changes import FileConflict
from handrail.protocol.errors import HandrailError, cause_of
from handrail.protocol.log import Undone
from handrail.undo.restore import Restoration
from handrail.undo.review import selected

_GONE = [1]  # in the state of undo, a folder is like a file with one hunk


def to_remove(journal: Journal, task: str, wanted: Sequence[str]) -> list[str]:
    """Not one that undo has removed before: if that is back, the user has made it."""
    undone, made = journal.undone.get(task, {}), journal.tallies[task].folders
    return [path for path in selected(list(made.sure), wanted) if not undone.get(path)]


def to_make(journal: Journal, task: str, wanted: Sequence[str]) -> list[str]:
    undone, made = journal.undone.get(task, {}), journal.tallies[task].folders
    return [path for path in selected(list(made.all), wanted) if undone.get(path)]


def is_empty(folder: str) -> bool:
    with suppress(OSError):
        return bool(entries.read(folder)) and not os.listdir(folder)
    return False


class Folders:
    """Their part in one undo or redo."""

    def __init__(self, journal: Journal, tasks: Iterable[str], is_undo: bool) -> None:
        self._journal, self._is_undo = journal, is_undo
        self._made = {task: journal.tallies[task].folders.all for task in tasks}
        self._done: list[str] = []  # on the disk
        self._reached: set[str] = set()
        self.conflicts: list[FileConflict] = []

    def move(self, chosen: Collection[str], plans: Mapping[str, Restoration]) -> None:
        """Those chosen, and those above what goes or comes. Files must have gone by now."""
        files = (p.path for p in plans.values() if not p.conflict and self._concerns_folders(p))
        near = {folder for path in (*chosen, *files) for folder in folders_above(path)}
        ours = (near | set(chosen)) & set().union(*self._made.values())
        for path in sorted(ours, key=len, reverse=self._is_undo):
            # An earlier task, which goes back too, may have deleted one of this name.
            is_due_back = self._is_undo and path in plans and plans[path].wanted
            if is_due_back or (not self._is_undo and entries.read(path)):
                self._reached.add(path)
            elif (not self._is_undo or is_empty(path)) and self._put(path, not self._is_undo):
                self._reached.add(path)
                self._done.append(path)

    def take_back(self) -> None:
        while self._done:
            self._put(self._done.pop(), is_there=self._is_undo)
        self._reached.clear()

    @property
    def reached(self) -> Undone:
        state = _GONE if self._is_undo else []
        return {t: dict.fromkeys(self._reached & made, state) for t, made in self._made.items()}

    def shown(self, files: Iterable[str]) -> list[str]:
        """Those that no file or inner folder stands for."""
        implied = {folder for path in (*files, *self._done) for folder in folders_above(path)}
        return sorted(map(self._name, {*self._done} - implied))

    def _name(self, path: str) -> str:
        return place_of(path, [self._journal.root]).shown

    def _concerns_folders(self, plan: Restoration) -> bool:
        return bool(plan.found and not plan.wanted if self._is_undo else plan.wanted)

    def _put(self, path: str, is_there: bool) -> bool:
        """The system refuses to remove a folder that holds anything."""
        try:
            entries.put(path, None, entries.FOLDER if is_there else None)
        except (OSError, HandrailError) as error:
            self.conflicts.append(FileConflict(self._name(path), cause_of(error), ""))
            return False
        return True
