"""Liquid's own limits miss what filters build, and JMESPath has none, so a process is the limit."""

import asyncio
import json
import os
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from typing import Any, Literal
from weakref import WeakValueDictionary

import msgspec

from handrail import installation
from handrail.protocol.errors import HandrailError
from handrail.server.options import PREFIX

Job = Literal["render", "references", "extract", "check_query"]
_PROCESSES = 3
_SHARE = 2  # of an organization, whose other jobs wait apart and so hold up nobody else's
_WALL_SECONDS = 30  # a process limits its own CPU time, except on Windows
_MOST_LINE = 20_000_000


class Sandbox:
    """Its processes start when they are first needed."""

    def __init__(self) -> None:
        self._turns = asyncio.Semaphore(_PROCESSES)
        self._shares: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._idle: list[Process] = []

    async def ask(self, org_id: str, job: Job, source: str, value: Any = None) -> Any:
        async with self._shares.setdefault(org_id, asyncio.Semaphore(_SHARE)), self._turns:
            self._idle = [process for process in self._idle if process.returncode is None]
            process = self._idle.pop() if self._idle else await _start()
            line = b""
            try:
                line = await _exchange(process, msgspec.json.encode([job, source, value]))
            finally:
                if line:
                    self._idle.append(process)
                else:
                    await _end(process)
        cause, answer = json.loads(line) if line else ("it takes too long", None)
        if cause is not None:
            language = "template" if job in ("render", "references") else "query"
            raise HandrailError(f"The {language} does not work: {cause}. Correct it.")
        return answer

    async def close(self) -> None:
        while self._idle:
            await _end(self._idle.pop())


async def _start() -> Process:
    module = "handrail.server.workflows.sandbox.worker"
    env = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
    return await asyncio.create_subprocess_exec(
        *installation.python("-m", module), stdin=PIPE, stdout=PIPE, env=env, limit=_MOST_LINE
    )


async def _exchange(process: Process, question: bytes) -> bytes:
    """Empty if the process has ended, or must be ended."""
    assert process.stdin and process.stdout
    try:
        async with asyncio.timeout(_WALL_SECONDS):
            process.stdin.write(question + b"\n")
            return await process.stdout.readuntil()
    except (TimeoutError, asyncio.IncompleteReadError):
        return b""


async def _end(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.communicate()
