"""Brackets each command of a task, to learn what it changed."""

import asyncio
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from handrail.host.activity import FileActivity
from handrail.host.baseline.findings import Findings
from handrail.host.baseline.watch import Baseline, Window
from handrail.host.paths import place_of

_TIME_TO_SAVE_NS = 10**9
_THINKING_SECONDS = 0.05  # a model that answers sooner leaves no idle time to use


class Checkpoints:
    def __init__(
        self,
        baselines: Sequence[Baseline],
        folders: Sequence[str],
        activity: FileActivity,
        turn: asyncio.Lock,
    ) -> None:
        self._turn = turn  # subagents' commands take turns, or each would be credited with all
        self._baselines, self._folders, self._activity = baselines, folders, activity
        self._preparation: asyncio.Future[None] | None = None
        self._opening: asyncio.Future[list[tuple[Baseline, Window]]] | None = None
        self._closing: asyncio.Future[Findings] | None = None
        self._others: set[str] = set()
        self._named: set[str] = set()

    @contextmanager
    def idle_time(self) -> Iterator[None]:
        """Make the first copies while the model thinks."""
        if self._preparation or not self._baselines:
            yield
            return
        timer = asyncio.get_running_loop().call_later(_THINKING_SECONDS, self._prepare)
        try:
            yield
        finally:
            timer.cancel()

    async def begin(self, command: str) -> None:
        await self._turn.acquire()
        self._named = set(re.findall(r"[\w.+-]+", command))
        self._others = self._activity.watch()
        self._opening = asyncio.get_running_loop().run_in_executor(None, self._open)
        await asyncio.shield(self._opening)

    async def end(self) -> Findings:
        """What changed since `begin`. If this is cancelled, the next call gives the answer."""
        if self._opening is None:
            return Findings()
        try:
            windows = await asyncio.shield(self._opening)
            if self._closing is None:
                self._activity.unwatch(self._others)
                loop = asyncio.get_running_loop()
                self._closing = loop.run_in_executor(None, self._close, windows)
            findings = await asyncio.shield(self._closing)
        except OSError as error:
            findings = Findings(not_covered=[f"what a command changed ({error.strerror})"])
        self._activity.unwatch(self._others)
        self._opening = self._closing = None
        self._turn.release()
        return findings

    def _prepare(self) -> None:
        self._preparation = asyncio.get_running_loop().run_in_executor(None, self._refresh)

    def _refresh(self) -> None:
        for baseline in self._baselines:
            baseline.refresh()

    def _open(self) -> list[tuple[Baseline, Window]]:
        return [(baseline, baseline.open(self._named)) for baseline in self._baselines]

    def _close(self, windows: list[tuple[Baseline, Window]]) -> Findings:
        total = Findings()
        for baseline, window in windows:
            was_slow = time.time_ns() - window.began > _TIME_TO_SAVE_NS
            found = baseline.close(window, self._folders, self._others)
            total.changes += (
                replace(change, is_doubtful=self._is_doubtful(change.path, window, was_slow))
                for change in found.changes
            )
            made = found.made_folders
            total.made_folders += (p for p in made if not self._is_doubtful(p, window, was_slow))
            total.lost_folders += found.lost_folders
            total.also_changed += found.also_changed
            total.blobs |= found.blobs
            total.not_covered += found.not_covered
        return total

    def _is_doubtful(self, path: str, window: Window, was_slow: bool) -> bool:
        """No system tells who wrote a file, and a person's editor may be any program."""
        return path in window.guessed or (
            was_slow and self._named.isdisjoint(place_of(path, self._folders).shown.split("/"))
        )
