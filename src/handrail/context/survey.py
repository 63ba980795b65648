"""Asks git and lists the files of one folder, without holding up the first request for long.

How long to wait follows from the folder's size and not from the clock, so that a busy machine
changes nothing for an ordinary project.
"""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from handrail.context.git import Git, GitState, tracked_files
from handrail.context.indexes import Indexes
from handrail.context.listing import LARGE, Listing, Listings
from handrail.context.scope import Scope
from handrail.context.sections import Section
from handrail.context.words import Signs, words_in
from handrail.host.git import repository_of
from handrail.host.paths import place_of
from handrail.host.text import lines_of
from handrail.protocol.errors import HandrailError

_REVIEW_SECONDS = 15.0  # someone who asked to see the context wants all of it
_INDEXING_SECONDS = 12.0  # leaves a review the time to search
_ORDINARY_SECONDS = 2.0  # reached only if something hangs
_LARGE_SECONDS = 0.12
_PATHS, _SIGNS = "ranked paths", "ranking by content"


class Survey:
    """It starts at once, and runs beside whatever the engine does until `finish`."""

    def __init__(
        self,
        folder: str,
        prompt: str,
        scope: Scope,
        listings: Listings,
        indexes: Indexes,
        is_review: bool,
        staged_apart: bool,
    ) -> None:
        self.folder, self._scope = folder, scope
        self._listing: Listing | None = None
        self._signs: Signs | None = None
        self.git = GitState()
        self.gaps: list[str] = []
        self._steps: dict[asyncio.Task[None], str] = {}
        repository, kept = repository_of(folder), listings.kept(folder)
        self.is_large = kept.is_large if kept else tracked_files(repository or folder) >= LARGE
        seconds = _LARGE_SECONDS if self.is_large else _ORDINARY_SECONDS
        self._deadline = asyncio.get_running_loop().time()
        self._deadline += _REVIEW_SECONDS if is_review else seconds
        # A first scan of so many files would not be in time, and would slow the task's own search.
        may_scan = is_review or bool(kept) or not self.is_large
        if repository and scope.is_trusted:
            git = Git(folder, repository, scope)
            self.git = git.state
            if self.is_large and not is_review:  # in case the rest is late
                self._start("git's branch", git.read_branch())
            if may_scan:
                self._start("git's changes", git.read_changes(not self.is_large, staged_apart))
        elif repository:
            self.gaps.append("git's state: the workspace is not trusted.")
        if may_scan:
            self._start(_PATHS, self._list(listings))
        else:
            self.gaps.append("git's changes and ranked paths: the folder is not scanned yet.")
        self._start(_SIGNS, self._look_inside(words_in(prompt), indexes, is_review))

    async def listing(self) -> Listing | None:
        await self._wait_for([step for step, name in self._steps.items() if name == _PATHS])
        return self._listing

    async def signs(self) -> Signs | None:
        await self._wait_for([step for step, name in self._steps.items() if name == _SIGNS])
        return self._signs

    async def finish(self) -> None:
        await self._wait_for(list(self._steps))
        for step, name in self._steps.items():
            if step.cancel():
                self.gaps.append(f"{name}: not ready in time.")
            elif isinstance(error := step.exception(), HandrailError | OSError):
                self.gaps.append(f"{name}: {error}")
            else:
                step.result()

    def cancel(self) -> None:
        for step in self._steps:
            step.cancel()

    def git_sections(self) -> list[Section]:
        git, scope = self.git, self._scope
        name = scope.mask(self.folder) if self.folder != scope.folders[0] else ""
        changes = git.changes or {}
        rows = [git.branch + ", clean" * (git.changes == {} and not git.excluded)]
        rows += (f"{mark} {place_of(path, scope.folders).shown}" for path, mark in changes.items())
        notes = [f"Changed files that are not listed: {git.unlisted}."] * bool(git.unlisted)
        notes += ["Untracked files are not listed."] * (self.is_large and git.changes is not None)
        lines = lines_of(scope.mask("\n".join(rows))) if git.branch else []
        undiffed = f"Changed files whose diff is not shown: {git.undiffed}."
        return [
            Section("git", name, lines, scope.limits.file_characters, note=" ".join(notes)),
            Section("diff", name, git.diff, note=undiffed * bool(git.undiffed)),
            Section("staged", name, git.staged),
        ]

    async def _wait_for(self, steps: list[asyncio.Task[None]]) -> None:
        if not all(step.done() for step in steps):
            left = self._deadline - asyncio.get_running_loop().time()
            await asyncio.wait(steps, timeout=max(left, 0))

    def _start(self, name: str, work: Coroutine[Any, Any, None]) -> None:
        self._steps[asyncio.create_task(work)] = name

    async def _list(self, listings: Listings) -> None:
        self._listing = await listings.current(self.folder)

    async def _look_inside(self, words: list[str], indexes: Indexes, is_review: bool) -> None:
        if is_review and not self.is_large:
            with suppress(TimeoutError):  # then with what it has so far
                async with asyncio.timeout(_INDEXING_SECONDS):
                    await indexes.update_now(self.folder, self._scope)
        self._signs = await indexes.search(self.folder, words, self._scope)
        if self._signs is None and not self.is_large:
            listing = await self.listing()
            if listing and not listing.is_large:
                from handrail.context.skimming import skim

                self._signs = await skim(words, listing, self._scope)
