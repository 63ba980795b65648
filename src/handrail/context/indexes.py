"""When a workspace's indexes are brought up to date, and what stands in for a missing one."""

import asyncio
import os
from contextlib import suppress

from handrail.context.listing import Listings
from handrail.context.scope import Scope
from handrail.context.words import Signs
from handrail.protocol.errors import HandrailError
from handrail.rpc.places import short_name

_QUIET_SECONDS = 2  # a message that follows at once must not have to share the machine


class Indexes:
    def __init__(self, state_folder: str, listings: Listings) -> None:
        self._folder, self._listings = os.path.join(state_folder, "index"), listings
        self._used: dict[str, Scope] = {}  # folders that tasks have worked in since their update
        self._updates: dict[str, asyncio.Task[None]] = {}
        self._timer: asyncio.TimerHandle | None = None

    def note_use(self, folder: str, scope: Scope) -> None:
        self._used[folder] = scope
        if self._timer:
            self._timer.cancel()

    def use_idle_time(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_QUIET_SECONDS, self._update_used)

    async def stop(self) -> None:
        """So that their files can be removed. The next task brings them back."""
        self._used.clear()
        for update in self._updates.values():
            update.cancel()
        await asyncio.gather(*self._updates.values(), return_exceptions=True)

    async def update_now(self, folder: str, scope: Scope) -> None:
        if earlier := self._updates.get(folder):
            await asyncio.wait([earlier])  # it may have missed the latest changes
        await asyncio.wait([self._start(folder, scope, is_awaited=True)])

    async def search(self, folder: str, words: list[str], scope: Scope) -> Signs | None:
        """None if there is no index to go by."""
        if not (scope.limits.index_megabytes and os.path.exists(file := self._file(folder))):
            return None
        from handrail.context.index.searching import search

        return await asyncio.to_thread(search, file, words)

    def _file(self, folder: str) -> str:
        return os.path.join(self._folder, f"{short_name(folder)}.db")

    def _update_used(self) -> None:
        while self._used:
            self._start(*self._used.popitem(), is_awaited=False)

    def _start(self, folder: str, scope: Scope, is_awaited: bool) -> asyncio.Task[None]:
        if folder not in self._updates or self._updates[folder].done():
            self._updates[folder] = asyncio.create_task(self._update(folder, scope, is_awaited))
        return self._updates[folder]

    async def _update(self, folder: str, scope: Scope, is_awaited: bool) -> None:
        with suppress(HandrailError, OSError):  # ranking does without, and the next one tries again
            from handrail.context.index import searching, updating

            if scope.limits.index_megabytes:
                listing = await self._listings.current(folder)
                await updating.update(self._file(folder), listing, scope, is_awaited)
            else:
                searching.discard(self._file(folder))
