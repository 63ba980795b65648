"""The folders that a task has made. They are not listed as changes, but undo takes them away."""

import os
from collections.abc import Iterator
from itertools import takewhile

from handrail.host.paths import parents
from handrail.protocol.changes import Change
from handrail.protocol.log import Settled


class MadeFolders:
    """Each path ends with a separator, since a file may take its name."""

    def __init__(self) -> None:
        self.sure: set[str] = set()
        self.all: set[str] = set()  # also those around a file that may be the user's
        self._old: set[str] = set()  # deleted by the task, so not its own if it makes them again

    def count(self, outcome: Settled) -> None:
        self._old.update(path for path in outcome.lost_folders if path not in self.all)
        self.all.difference_update(outcome.lost_folders)
        self.sure.difference_update(outcome.lost_folders)
        for path in outcome.made_folders:
            self._add(path, is_sure=True)
        for change in outcome.changes:
            for path in _made_for(change):
                self._add(path, is_sure=not change.is_doubtful)

    def _add(self, path: str, is_sure: bool) -> None:
        if path not in self._old:
            self.all.add(path)
            if is_sure:
                self.sure.add(path)


def folders_above(path: str) -> Iterator[str]:
    """Innermost first."""
    return (os.path.join(parent, "") for parent in parents(path.rstrip(os.sep)))


def _made_for(change: Change) -> Iterator[str]:
    if change.old_folder:
        old = os.path.join(change.old_folder, "")
        yield from takewhile(lambda folder: len(folder) > len(old), folders_above(change.path))
