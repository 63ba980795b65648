"""Which names a command may not make. All paths are real."""

import sys

assert sys.platform == "linux"

import posix  # noqa: E402
from _stat import S_ISDIR, S_ISLNK  # noqa: E402

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Names:
    def __init__(
        self,
        places: dict[bytes, bool],  # the writable folders, and whether names count in them
        reserved: list[bytes],  # protected whatever their names are
        is_protected: "Callable[[str], bool]",
        tails: list[bytes],  # names that are protected only in a folder of a certain name
        dependency_folders: frozenset[bytes],
    ) -> None:
        self._places = sorted([(top + b"/", counts) for top, counts in places.items()])[::-1]
        self._reserved = [path + b"/" for path in reserved]
        self._is_protected, self._tails = is_protected, tails
        self._dependency_folders = dependency_folders

    def is_writable(self, path: bytes) -> bool:
        return any(path.startswith(top) for top, _ in self._places)

    def is_reserved(self, path: bytes) -> bool:
        return path + b"/" in self._reserved

    def forbids(self, path: bytes) -> bool:
        if self.is_reserved(path):
            return True
        relative = self._where_names_count(path)
        if relative is None:
            return False
        is_git = b".git" in relative.lower().split(b"/")
        return is_git or self._is_protected(relative.decode(errors="surrogateescape"))

    def forbids_link(self, path: bytes) -> bool:
        """A link named `.github` would make `.github/workflows` out of any folder."""
        tails = (path + b"/" + tail for tail in self._tails)
        return self._holds_reserved(path) or any(map(self.forbids, (path, *tails)))

    def forbids_move(self, source: bytes, target: bytes) -> bool:
        if self._holds_reserved(source):
            return True
        pending = [(source, target)]
        while pending:
            source, target = pending.pop()
            mode = posix.lstat(source).st_mode
            if self.forbids_link(target) if S_ISLNK(mode) else self.forbids(target):
                return True
            if S_ISDIR(mode) and (
                self.forbids_link(target) or self._starts_to_count(source, target)
            ):
                inside = [b"/" + name for name in posix.listdir(source)]
                pending += [(source + name, target + name) for name in inside]
        return False

    def _holds_reserved(self, path: bytes) -> bool:
        return any(reserved.startswith(path + b"/") for reserved in self._reserved)

    def _starts_to_count(self, source: bytes, target: bytes) -> bool:
        before, after = (self._where_names_count(folder + b"/") for folder in (source, target))
        return before is None and after is not None

    def _where_names_count(self, path: bytes) -> bytes | None:
        """The path with its workspace folder's name, unless among dependencies or elsewhere."""
        for top, counts in self._places:  # the deepest comes first
            if path.startswith(top):
                is_own = self._dependency_folders.isdisjoint(path[len(top) :].split(b"/")[:-1])
                return path[top.rfind(b"/", 0, -1) + 1 :] if counts and is_own else None
        return None
