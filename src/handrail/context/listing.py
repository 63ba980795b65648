"""The paths in a folder, kept in a form that can be searched in a millisecond or two."""

import asyncio
import os
import re
import time
from collections.abc import Iterator

from handrail.host import ripgrep

LARGE = 10_000  # files; from here on, a scan of the folder is a delay that people notice
_FRESH_SECONDS = 10


class Listing:
    """Relative paths, the shortest first. A folder's ends in a slash."""

    def __init__(self, folder: str, found: list[str]) -> None:
        self.folder, self.is_large = folder, len(found) >= LARGE
        self.made_at, self.made_from = time.monotonic(), _fingerprint(found)
        start = len(folder.rstrip(os.sep)) + 1
        paths = {path[start:].replace(os.sep, "/") for path in found if path.isprintable()}
        parents = paths
        while parents := {path.rpartition("/")[0] for path in parents} - {""}:
            paths |= {parent + "/" for parent in parents}
        self.paths = sorted(sorted(paths), key=len)
        # One search of a long text is a hundred times faster than a loop over its lines.
        self.text = "".join(f"\n/{path}" for path in self.paths).lower() + "\n"

    def matching(self, pattern: str) -> Iterator[str]:
        """The pattern is for one line, which is the path in lower case after a slash."""
        search, number, position = re.compile(pattern).search, -1, 0
        while found := search(self.text, position):
            number += self.text.count("\n", position, found.start())
            position = self.text.index("\n", found.start())
            yield self.paths[number]

    def absolute(self, path: str) -> str:
        return os.path.join(self.folder, path.replace("/", os.sep))


def _fingerprint(paths: list[str]) -> int:
    return sum(map(hash, paths))  # ripgrep gives them in any order


class Listings:
    """A small folder is listed afresh for each use. A large one is used as it last was."""

    def __init__(self) -> None:
        self._latest: dict[str, Listing] = {}
        self._making: dict[str, asyncio.Task[Listing]] = {}

    def kept(self, folder: str) -> Listing | None:
        return self._latest.get(folder)

    async def current(self, folder: str) -> Listing:
        kept = self.kept(folder)
        return kept if kept and kept.is_large else await asyncio.shield(self.refresh(folder))

    def refresh_if_old(self, folder: str) -> None:
        kept = self.kept(folder)
        if not kept or time.monotonic() - kept.made_at > _FRESH_SECONDS:
            self.refresh(folder)

    def refresh(self, folder: str) -> asyncio.Task[Listing]:
        if folder not in self._making or self._making[folder].done():
            self._making[folder] = asyncio.create_task(self._make(folder))
            # Whoever waits for it reports a failure. If nobody does, the next use tries again.
            self._making[folder].add_done_callback(lambda t: t.cancelled() or t.exception())
        return self._making[folder]

    async def _make(self, folder: str) -> Listing:
        found, _ = await ripgrep.list_files(folder, ())
        if (kept := self.kept(folder)) and kept.made_from == _fingerprint(found):
            kept.made_at = time.monotonic()
        elif len(found) < LARGE:
            self._latest[folder] = Listing(folder, found)
        else:
            self._latest[folder] = await asyncio.to_thread(Listing, folder, found)
        return self._latest[folder]
