"""Running commands. Each is a job from its start until its last process has gone."""

import asyncio
import os
import re
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from msgspec import Struct

from handrail.host.output import OutputLog
from handrail.host.watchdog import MARK, Watchdog
from handrail.protocol.errors import HandrailError

MAX_RUNNING = 32  # in one chat
MAX_FINISHED = 16
_DRAIN_SECONDS = 0.1
_POLL_SECONDS = 1.0


class Launch(Struct, frozen=True):
    argv: Sequence[str]
    cwd: str
    env: Mapping[str, str]
    pass_fds: Sequence[int] = ()
    clean_up: Callable[[], list[str]] = list  # once it is over; says what it had to undo
    is_confined: bool = False
    screen: Callable[[str], str] = str  # takes secrets out of its output
    stdin: int = subprocess.DEVNULL
    port: int | None = None  # that it is said to listen on


class Job(asyncio.SubprocessProtocol):
    transport: asyncio.SubprocessTransport

    def __init__(
        self, owner_mark: str, chat: str, command: str, launch: Launch, encoding: str
    ) -> None:
        self.id = "j" + os.urandom(3).hex()
        self.mark = f"{owner_mark}{self.id}."
        self.chat, self.command, self.launch = chat, command, launch
        self.notices: list[str] = []
        self.output = OutputLog(encoding)
        self.was_stopped = False
        self.is_listed = True
        self.ended = asyncio.Event()  # the command itself has exited and its output is read
        self.finished = asyncio.Event()  # so has all that it left behind
        self._drain: asyncio.TimerHandle | None = None
        self._output_is_open = True

    @property
    def running(self) -> bool:
        return not self.finished.is_set()

    @property
    def exit_code(self) -> int | None:
        code = self.transport.get_returncode()
        if code is None or self.was_stopped:
            return None
        return code if code >= 0 else 128 - code  # as a shell reports a signal

    @property
    def left_processes(self) -> bool:
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.transport.get_pid(), 0)
                return True
        return self._output_is_open

    def text(self) -> str:
        return self.launch.screen(self.output.text())

    def lines_since(self, position: int, limit: int) -> tuple[str, int]:
        """For following it live. Part of a diff cannot be screened: it names no file."""
        if self.running and re.search(r"\bgit\b.*\b(diff|show|log)\b", self.command):
            return "", position
        text, position = self.output.lines_since(position, limit)
        return self.launch.screen(text), position

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self.transport = transport

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if self.output.size < 2**16 <= self.output.size + len(data):
            self._widen_pipe()
        self.output.add(data)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self._output_is_open = False
        if self._drain:
            self._drain.cancel()
            self.ended.set()

    def process_exited(self) -> None:
        if self._output_is_open:  # a process that it left behind may hold the pipe for ever
            self._drain = asyncio.get_running_loop().call_later(_DRAIN_SECONDS, self.ended.set)
        else:
            self.ended.set()

    def _widen_pipe(self) -> None:
        """A noisy command then needs far fewer switches between it and the engine."""
        if sys.platform == "linux" and (pipe := self.transport.get_pipe_transport(1)):
            import fcntl

            with suppress(OSError, ValueError):
                fcntl.fcntl(pipe.get_extra_info("pipe"), fcntl.F_SETPIPE_SZ, 2**20)


class Jobs:
    def __init__(self, after_crash: Sequence[str] = ()) -> None:
        self._after_crash = after_crash
        self._mark = os.urandom(8).hex() + "."
        self._jobs: dict[str, Job] = {}
        self._followers: set[asyncio.Task[None]] = set()
        self._notices: dict[str, list[str]] = {}  # by chat
        self._watchdog: Watchdog | None = None

    def listed(self, chat: str | None = None) -> list[Job]:
        return [job for job in self._jobs.values() if chat in (None, job.chat) and job.is_listed]

    def get(self, job_id: str) -> Job | None:
        return self._jobs.get(job_id)

    async def start(self, chat: str, task: str, command: str, launch: Launch, encoding: str) -> Job:
        """Follow with `release`, or with `keep` if it runs on."""
        job = Job(f"{self._mark}{task}.", chat, command, launch, encoding)
        try:
            if sum(job.running for job in self.listed(chat)) >= MAX_RUNNING:
                raise HandrailError(f"{MAX_RUNNING} jobs are running already. Stop one first.")
            self._watchdog = self._watchdog or Watchdog(self._mark, self._after_crash)
            await asyncio.get_running_loop().subprocess_exec(
                lambda: job,
                *launch.argv,
                cwd=launch.cwd,
                env={**launch.env, MARK: job.mark, "PWD": launch.cwd},
                pass_fds=launch.pass_fds,
                stdin=launch.stdin,
                stderr=subprocess.STDOUT,
                start_new_session=True,  # with no terminal, nothing can wait for one
            )
        except BaseException:
            launch.clean_up()
            raise
        self._jobs[job.id] = job
        self._tell_watchdog()
        return job

    def release(self, job: Job) -> None:
        """It stays readable for a while, for a client that was watching it."""
        job.is_listed = False
        self._finish(job)

    def keep(self, job: Job, timeout: float | None = None) -> None:
        follower = asyncio.create_task(self._follow(job, timeout))
        self._followers.add(follower)
        follower.add_done_callback(self._followers.discard)

    async def stop(self, job: Job) -> None:
        await self._end(job.mark)

    async def stop_task(self, task: str) -> None:
        await self._end(f"{self._mark}{task}.")

    async def stop_confined(self, chat: str) -> list[str]:
        """Gives what the sandbox has had to undo in this chat."""
        for job in self.listed(chat):
            if job.running and job.launch.is_confined:
                await self.stop(job)
        return self._notices.pop(chat, [])

    async def forget(self, chat: str) -> None:
        """Ends the chat's jobs, and drops their output."""
        for job in [job for job in self._jobs.values() if job.chat.partition("/")[0] == chat]:
            if job.running:
                await self.stop(job)
            self._jobs.pop(job.id, None)
        self._notices.pop(chat, None)

    async def stop_all(self) -> None:
        await self._end(self._mark)

    async def close(self) -> None:
        await self.stop_all()
        if self._watchdog:
            self._watchdog.dismiss()

    async def _end(self, mark: str) -> None:
        if not self._watchdog:
            return
        from handrail.host import reaper

        jobs = [job for job in self._jobs.values() if job.running and job.mark.startswith(mark)]
        for job in jobs:
            job.was_stopped = not job.ended.is_set()
        await asyncio.to_thread(reaper.end_all, mark, [job.transport.get_pid() for job in jobs])
        for job in jobs:
            with suppress(TimeoutError):  # for its last words
                await asyncio.wait_for(job.ended.wait(), _POLL_SECONDS)
            self._finish(job)

    async def _follow(self, job: Job, timeout: float | None) -> None:
        try:
            await asyncio.wait_for(job.ended.wait(), timeout)
        except TimeoutError:
            await self.stop(job)
        while job.running and job.left_processes:
            from handrail.host import reaper

            if not await asyncio.to_thread(reaper.members, job.mark, [job.transport.get_pid()]):
                break
            await asyncio.sleep(_POLL_SECONDS)
        self._finish(job)

    def _finish(self, job: Job) -> None:
        job.finished.set()
        if notices := job.launch.clean_up():
            job.notices += notices
            self._notices.setdefault(job.chat, []).extend(notices)
        with suppress(PermissionError):
            job.transport.close()
        self._tell_watchdog()
        alike = [o for o in self._jobs.values() if not o.running and o.is_listed == job.is_listed]
        for old in alike[: -MAX_FINISHED if job.is_listed else -2]:
            del self._jobs[old.id]

    def _tell_watchdog(self) -> None:
        assert self._watchdog
        self._watchdog.watch(job.transport.get_pid() for job in self._jobs.values() if job.running)
