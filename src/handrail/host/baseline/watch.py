"""Attributes the differences in a folder to the commands that were running at the time."""

import os
import threading
import time
from collections.abc import Collection, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from handrail.host.baseline.contents import Contents
from handrail.host.baseline.findings import Findings, describe
from handrail.host.baseline.tree import Difference, Tree

_REBUILD_AFTER_BYTES = 64 * 2**20


class Window(Struct, eq=False):
    named: set[str]  # the words of its command
    began: int = field(default_factory=time.time_ns)
    differences: dict[str, Difference] = {}
    others: set[str] = set()  # paths credited to another command
    guessed: set[str] = set()  # and those credited to this one, though another is as likely


class Baseline:
    """Shared by the chats that work in one folder. Its methods block: call them in a thread."""

    def __init__(self, folder: str, root: str, scratch: str, skipped: Collection[str]) -> None:
        self._folder, self._root, self._scratch, self._skipped = folder, root, scratch, skipped
        self._lock = threading.Lock()
        self._windows: list[Window] = []
        self._start_afresh()

    def refresh(self) -> None:
        with self._lock:
            self._catch_up()

    def open(self, named: set[str]) -> Window:
        with self._lock:
            self._catch_up()
            window = Window(named)
            self._windows.append(window)
            return window

    def close(self, window: Window, folders: Sequence[str], others: Collection[str]) -> Findings:
        """`others` are the paths that someone else is known to have worked on meanwhile."""
        with self._lock:
            try:
                self._scan()
            finally:
                self._windows.remove(window)
            differences = list(window.differences.values())
            findings = describe(
                differences, self._contents, window.began, folders, {*others, *window.others}
            )
            if self._tree.is_partial:
                findings.not_covered.append(f"part of {self._folder} (too many files)")
            return findings

    def _start_afresh(self) -> None:
        self._contents = Contents(self._scratch)
        self._tree = Tree(self._folder, self._root, self._contents, self._skipped)
        self._needed_bytes: int | None = None
        self._ignores_changed = False

    def _catch_up(self) -> None:
        self._scan()
        outgrown = self._contents.copied_bytes > (self._needed_bytes or 0) + _REBUILD_AFTER_BYTES
        if (outgrown or self._ignores_changed) and not self._windows:
            self._start_afresh()
            self._scan()

    def _scan(self) -> None:
        for found in self._tree.scan():
            self._ignores_changed |= os.path.basename(found.path) == ".gitignore"
            self._credit(found.path)
            for window in self._windows:
                first = window.differences.get(found.path, found)
                merged = replace(found, old=first.old, old_folder=first.old_folder)
                window.differences[found.path] = merged
        if self._needed_bytes is None:
            self._needed_bytes = self._contents.copied_bytes

    def _credit(self, path: str) -> None:
        """Of commands that overlap, to the one that names the file, or else to the latest."""
        name = os.path.basename(path)
        likely = [window for window in self._windows if name in window.named] or self._windows
        for window in self._windows:
            if window is not likely[-1]:
                window.others.add(path)
            elif len(likely) > 1:
                window.guessed.add(path)
