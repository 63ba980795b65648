"""Streams a text that grows, and may begin again, to those who follow a run."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from handrail.server.workflows.step import Step


class Narration:
    """No event takes text back. So after a new beginning, only what extends the old is sent."""

    def __init__(self, step: Step) -> None:
        self._step, self._has_changed = step, asyncio.Event()
        self._sent, self._is_over = "", False
        self.text = ""

    def show(self, text: str) -> None:
        self.text = text
        self._has_changed.set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator["Narration"]:
        sending = asyncio.create_task(self._send())
        try:
            yield self
        finally:
            self._is_over = True
            self._has_changed.set()
            await sending

    async def _send(self) -> None:
        is_last = False
        while not is_last:
            await self._has_changed.wait()
            self._has_changed.clear()
            is_last = self._is_over
            if self.text.startswith(self._sent):
                new, self._sent = self.text[len(self._sent) :], self.text
                await self._step.say(new)
