"""Drives a task's work, and ends it properly whatever happens."""

import asyncio
from collections.abc import Callable, Coroutine

from handrail.agent.journal import Journal
from handrail.agent.limits import Limits, Paused, code_of
from handrail.gate.checkpoints import Checkpoints
from handrail.gate.closing import close_task
from handrail.installation import ReplacedError
from handrail.policy.faults import log_fault
from handrail.protocol.errors import HandrailError
from handrail.protocol.items import TaskStatus
from handrail.protocol.log import JobExited
from handrail.store.faults import StoreError
from handrail.tools.base import Bench

Work = Callable[[], Coroutine[None, None, None]]


class Runner:
    def __init__(
        self,
        loop: Work,
        limits: Limits,
        bench: Bench,
        journal: Journal,
        checkpoints: Checkpoints,
    ) -> None:
        self._loop, self._limits = loop, limits
        self._journal, self._bench, self._checkpoints = journal, bench, checkpoints
        self._work: asyncio.Task[None] | None = None
        self._interruption: tuple[TaskStatus, str] | None = None

    async def run(self) -> TaskStatus:
        self._work = asyncio.create_task(self._loop())
        if self._interruption:
            self._work.cancel()
        status, reason = await self._ending(self._work)
        try:
            await self._bench.closing.aclose()
        except Exception:  # the task still needs its result, or its client would wait for ever
            log_fault(self._bench.redactor)
        is_subagent = self._journal.parent is not None
        try:
            reason = reason and self._bench.redactor.mask(reason)
            if status == "cancelled" or is_subagent:
                await self._bench.jobs.stop_task(self._journal.task)
            # The sandbox cannot tell a job's new files from the user's, so none outlasts its task.
            notices = (
                [] if is_subagent else await self._bench.jobs.stop_confined(self._journal.chat)
            )
            await self._take_leave(status)
            for notice in notices:
                self._journal.notice(notice, "warning")
            for job in map(self._bench.jobs.get, self._journal.tally.jobs):
                if job and job.exit_code is not None:
                    self._journal.write(JobExited(job.id, job.exit_code))
            shortfall = self._limits.shortfall if status == "paused" else None
            found = await self._checkpoints.end()
            close_task(self._journal, status, reason, found, shortfall, code_of(self._work))
        except StoreError as error:  # the next task of this chat closes this one in the log
            self._journal.feed.show(self._journal.result("failed", str(error)))
            return "failed"
        except ReplacedError as error:  # likewise
            self._limits.pause_reason = str(error)
            self._journal.feed.show(self._journal.result("paused", str(error)))
            return "paused"
        return status

    def stop(self, reason: str, status: TaskStatus = "cancelled") -> None:
        self._interrupt(status, reason)

    def pause(self, reason: str) -> None:
        """An effect in flight runs to its end; waiting for the model or the user does not."""
        self._limits.pause_reason = reason
        if not self._journal.intent:
            self._interrupt("paused", reason)

    async def _take_leave(self, status: TaskStatus) -> None:
        """After the task's commands have ended, and before its result."""

    def _interrupt(self, status: TaskStatus, reason: str) -> None:
        if self._work and not self._interruption:
            self._work.cancel()
        if status == "cancelled" or not self._interruption:  # a pause takes no cancel back
            self._interruption = (status, reason)

    async def _ending(self, work: asyncio.Task[None]) -> tuple[TaskStatus, str | None]:
        try:
            await work
        except asyncio.CancelledError:
            return self._interruption or ("cancelled", None)
        except Paused as pause:
            return "paused", str(pause)
        except ReplacedError as error:
            self._limits.pause_reason = str(error)
            return "paused", str(error)
        except HandrailError as error:
            return "failed", str(error)
        except Exception as error:
            log_fault(self._bench.redactor)
            return (
                "failed",
                f"Handrail failed: {error!r}. `handrail doctor` shows where its log is.",
            )
        return "done", None
