"""A folder as it was last seen. Each scan tells how it differs now."""

import os
import stat
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress

from msgspec import Struct

from handrail.host import entries, files
from handrail.host.baseline import ignores
from handrail.host.baseline.contents import Contents, git_index, object_id
from handrail.host.baseline.shortcuts import Shortcuts
from handrail.protocol.errors import HandrailError

MAX_ENTRIES = 200_000
MAX_DEPTH = 100
IGNORED = b"ignored"  # in place of a key
EMPTY_FOLDER = b"folder"  # so is this
MAX_FIRST_READ_BYTES = 2 * 2**30
# A second write within one tick of the file system's clock leaves the times as they were.
_TICK_NS, _COARSE_TICK_NS = 20 * 10**6, 2 * 10**9


class Seen(Struct, gc=False):
    mode: int
    size: int = 0  # of a folder, its inode
    modified: int = 0
    changed: int = 0
    key: bytes | None = None  # of the content; None if it was not read
    children: "dict[str, Seen] | None" = None  # None for a file, and for an ignored folder
    is_recent: bool = False
    is_familiar: bool = False  # the same content has been seen here before


class Difference(Struct, frozen=True):
    path: str  # that of a folder, unless it is ignored, ends with a separator
    old: Seen | None
    new: Seen | None
    old_folder: str = ""
    folder_modes: tuple[int, ...] = ()  # of the folders that went with it, innermost first


class Tree:
    """Whether a name is ignored is settled when it is first seen. Otherwise a change to
    `.gitignore` would make old files look new, and undo would delete them."""

    def __init__(
        self, folder: str, root: str, contents: Contents, skipped: Collection[str]
    ) -> None:
        self.is_partial = False
        self.size = 0
        self._folder, self._root, self._contents, self._skipped = folder, root, contents, skipped
        self._top: dict[str, Seen] = {}
        self._is_first = True
        self._shortcuts = Shortcuts(folder)
        self._found: list[Difference] = []
        self._tracked: dict[str, tuple[bytes, str]] = {}  # object id and repository, by path
        self._tracked_folders: set[str] = set()
        self._bytes_read = 0

    def scan(self) -> list[Difference]:
        self._bytes_read = 0
        self._shortcuts.update()
        if self._is_first and self._folder != self._root:
            self._learn_repository(self._folder)
        above = _once(lambda: ignores.rules_above(self._folder, self._root))
        self._scan(self._folder, self._top, above, self._folder, 0)
        found, self._found = self._found, []
        self._is_first, self._tracked, self._tracked_folders = False, {}, set()
        return found

    def _scan(
        self,
        folder: str,
        known: dict[str, Seen],
        outer_rules: Callable[[], list[ignores.Rule]],
        old_folder: str,
        depth: int,
    ) -> None:
        rules = _once(lambda: outer_rules() + ignores.rules_in(folder))
        if self._shortcuts.is_unchanged(folder):
            for name in self._shortcuts.changed_below(folder):
                if name in known and (inner := known[name].children) is not None:
                    path = os.path.join(folder, name)
                    self._scan(path, inner, rules, path, depth + 1)
            return
        self._shortcuts.about_to_read(folder, self.size)
        try:
            listing = {entry.name: entry for entry in os.scandir(folder)}
        except OSError:
            self._shortcuts.read_again(folder)
            return  # what cannot be listed has not been deleted
        if self._is_first and ".git" in listing:
            self._learn_repository(folder)
        for name in known.keys() - listing.keys():
            self._forget(os.path.join(folder, name), known.pop(name))
        for name, entry in listing.items():
            old = known.get(name)
            try:
                status = entry.stat(follow_symlinks=False)
            except OSError:
                continue
            if status.st_nlink > 1 and not stat.S_ISDIR(status.st_mode):
                self._shortcuts.read_again(folder)  # a write by its other name is not announced
            if old and stat.S_ISDIR(old.mode) != stat.S_ISDIR(status.st_mode):
                self._forget(entry.path, known.pop(name))
                old = None
            if stat.S_ISDIR(status.st_mode):
                self._look_at_folder(entry, status, known, rules, depth)
                if (children := known[name].children) is not None:
                    self._scan(
                        entry.path, children, rules, entry.path if old else old_folder, depth + 1
                    )
            elif (
                old is None
                or old.is_recent
                or old.changed != status.st_ctime_ns
                or old.modified != status.st_mtime_ns
                or old.size != status.st_size
            ):
                is_wanted = old.key != IGNORED if old else self._wants(entry, False, rules)
                known[name] = new = self._look_at(entry.path, status, is_wanted)
                if not self._is_first and _differs(old, new):
                    self._found.append(Difference(entry.path, old, new, old_folder))

    def _look_at_folder(
        self,
        entry: os.DirEntry[str],
        status: os.stat_result,
        known: dict[str, Seen],
        rules: Callable[[], list[ignores.Rule]],
        depth: int,
    ) -> None:
        old = known.get(entry.name)
        is_wanted = (
            old.children is not None
            if old
            else depth < MAX_DEPTH and self._wants(entry, True, rules)
        )
        known[entry.name] = new = Seen(
            status.st_mode, status.st_ino, status.st_mtime_ns, status.st_ctime_ns
        )
        if is_wanted:
            new.children = old.children if old else {}
            if old and old.size != new.size:  # another folder has taken its name
                self._shortcuts.forget(entry.path)
            elif not old and not self._is_first:
                self._found.append(Difference(entry.path + os.sep, None, new))
        elif not ignores.is_a_cache(entry.name) and entry.path not in self._skipped:
            new.key = IGNORED
            self._shortcuts.read_again(os.path.dirname(entry.path))  # nothing watches inside it
            if not self._is_first and _differs(old, new):
                self._found.append(Difference(entry.path, old, new))

    def _wants(
        self, entry: os.DirEntry[str], is_folder: bool, rules: Callable[[], list[ignores.Rule]]
    ) -> bool:
        if entry.name in ignores.ALWAYS or entry.path in self._skipped:
            return False
        if self.size >= MAX_ENTRIES:
            self.is_partial = True
            return False
        self.size += 1
        is_tracked = entry.path in (self._tracked_folders if is_folder else self._tracked)
        return is_tracked or not ignores.is_ignored(entry.path, is_folder, rules())

    def _look_at(self, path: str, status: os.stat_result, is_wanted: bool) -> Seen:
        size, changed = status.st_size, status.st_ctime_ns
        seen = Seen(
            status.st_mode, size, status.st_mtime_ns, changed, None if is_wanted else IGNORED
        )
        in_git, repository = self._tracked.get(path, (None, ""))
        can_be_kept = size <= files.MAX_FILE_BYTES if in_git else self._contents.has_room(size)
        if is_wanted and can_be_kept and self._bytes_read + size <= MAX_FIRST_READ_BYTES:
            tick = tick_of(seen)
            seen.is_recent = any(abs(time.time_ns() - t) < tick for t in (changed, seen.modified))
            with suppress(OSError, HandrailError):
                content = entries.read_scanned(path, status)
                self._bytes_read += size
                seen.key = object_id(content)
                seen.is_familiar = seen.key in self._contents
                if seen.key == in_git:
                    self._contents.note_in_git(seen.key, repository)
                else:
                    self._contents.copy(seen.key, content)
        return seen

    def _forget(self, path: str, seen: Seen) -> None:
        if seen.children is not None:
            self._shortcuts.forget(path)
        self._found += _deletions(path, seen, ())

    def _learn_repository(self, folder: str) -> None:
        for path, key in git_index(folder).items():
            self._tracked[path] = (key, folder)
            while (path := os.path.dirname(path)) != folder and path not in self._tracked_folders:
                self._tracked_folders.add(path)


def tick_of(seen: Seen) -> int:
    return _TICK_NS if seen.changed % 10**9 else _COARSE_TICK_NS


def _differs(old: Seen | None, new: Seen) -> bool:
    if old is None:
        return True
    if new.key in (None, IGNORED):
        return (old.size, old.modified) != (new.size, new.modified)
    return (old.key, old.mode) != (new.key, new.mode)


def _deletions(path: str, seen: Seen, folder_modes: tuple[int, ...]) -> Iterator[Difference]:
    if seen.children is None and not (
        path.endswith(("cache", "cache__")) and stat.S_ISDIR(seen.mode)
    ):
        yield Difference(path, seen, None, folder_modes=folder_modes)
    elif seen.children is not None:
        folder = Seen(entries.FOLDER.mode, seen.size, key=None if seen.children else EMPTY_FOLDER)
        yield Difference(path + os.sep, folder, None, folder_modes=(seen.mode, *folder_modes))
    for name, child in (seen.children or {}).items():
        yield from _deletions(os.path.join(path, name), child, (seen.mode, *folder_modes))


def _once(make: Callable[[], list[ignores.Rule]]) -> Callable[[], list[ignores.Rule]]:
    """Most scans meet no new name, and so need read no ignore file."""
    made: list[list[ignores.Rule]] = []

    def get() -> list[ignores.Rule]:
        if not made:
            made.append(make())
        return made[0]

    return get
