"""The files that editors and other chats work on, so that no command is credited with that."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager


class FileActivity:
    def __init__(self) -> None:
        self._watchers: dict[int, set[str]] = {}
        self._spared: list[Collection[str]] = []  # one for each evaluation under way

    def watch(self) -> set[str]:
        """A set that gains every path touched from now on."""
        paths: set[str] = set()
        self._watchers[id(paths)] = paths
        return paths

    def unwatch(self, paths: set[str]) -> None:
        self._watchers.pop(id(paths), None)

    def touch(self, paths: Iterable[str]) -> None:
        touched = set(paths)
        for watcher in self._watchers.values():
            watcher |= touched

    def touch_in_editor(self, paths: Iterable[str]) -> None:
        self.touch(path for path in paths if all(path in spared for spared in self._spared))

    @contextmanager
    def acting_in_editor(self, spared: Collection[str]) -> Iterator[None]:
        """What editors do meanwhile is the agent's work, except in files with the user's typing."""
        self._spared.append(spared)
        try:
            yield
        finally:
            self._spared.remove(spared)
