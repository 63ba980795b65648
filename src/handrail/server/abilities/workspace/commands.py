"""The `run` tool in a hosted workspace: always a shell line, and always in the jail."""

import asyncio
import os
import posixpath
import subprocess
import tempfile

from msgspec.structs import replace

from handrail.host.jobs import Job, Jobs, Launch
from handrail.protocol.effects import RunCommand
from handrail.protocol.errors import HandrailError
from handrail.server.abilities.workspace import warden
from handrail.server.abilities.workspace.jail import INSIDE, NOBODY, Bounds, Jail
from handrail.server.abilities.workspace.usage import measure
from handrail.server.background import Tasks
from handrail.tools import run
from handrail.tools.base import Bench, Outcome, Permit, Plan

MAX_AT_ONCE = 4  # in one turn; each has bounds of its own
_PROBE_SECONDS = 20


class Commands:
    def __init__(self, jail: Jail, bounds: Bounds, jobs: Jobs) -> None:
        self._jail, self._bounds, self._jobs = jail, bounds, jobs
        self._wardens = Tasks()
        self.tool = replace(run.TOOL, prepare=self._prepare)

    async def close(self) -> None:
        await self._jobs.close()
        for watcher in self._wardens:
            watcher.cancel()

    def _prepare(self, arguments: run.Run, bench: Bench) -> Plan:
        encoding = run.checked_encoding(arguments)
        if arguments.unsandboxed:
            raise HandrailError("Not run: on the server no command leaves the sandbox.")
        effect = RunCommand(arguments.command, bench.locate(arguments.cwd), ("bash",), None)

        async def execute(permit: Permit) -> Outcome:
            job = await self._start(effect, encoding, bench)
            ending = await run.attend(job, arguments, bench, permit.progress)
            return run.outcome_of(job, ending, (), bench)

        return Plan(effect, execute)

    async def _start(self, effect: RunCommand, encoding: str, bench: Bench) -> Job:
        folder, bounds = bench.folders[0], self._bounds
        if not os.path.isdir(effect.cwd.path):
            raise HandrailError(f"Not run: {effect.cwd.shown} is not a folder.")
        if sum(job.running for job in self._jobs.listed()) >= MAX_AT_ONCE:
            raise HandrailError(f"Not run: {MAX_AT_ONCE} jobs are running. Stop one first.")
        usage = await asyncio.to_thread(measure, folder, NOBODY if self._jail.is_root else None)
        excess = usage.excess(bounds)
        room = 0 if excess else bounds.disk_bytes
        cwd = posixpath.join(INSIDE, effect.cwd.shown)
        jailed = self._jail.command(effect.command, folder, cwd, bounds, room)
        launch = Launch(
            jailed.argv, "/", jailed.env, jailed.pass_fds, jailed.close, screen=bench.screened
        )
        job = await self._jobs.start(bench.chat, bench.task, effect.command, launch, encoding)
        if excess:
            job.notices.append(f"It could write nothing, as {excess}. Delete some files.")
        self._wardens.keep(asyncio.create_task(warden.watch(job, folder, bounds, usage)))
        return job


def probe(jail: Jail, bounds: Bounds, within: str) -> None:
    """Runs a command the way that real ones are run. Raises HandrailError if it does not work."""
    with tempfile.TemporaryDirectory(prefix="probe-", dir=within) as folder:
        measure(folder, NOBODY if jail.is_root else None)
        command = jail.command("echo >made", folder, INSIDE, bounds, bounds.disk_bytes)
        try:
            result = subprocess.run(
                command.argv,
                env=command.env,
                pass_fds=command.pass_fds,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_PROBE_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise HandrailError(
                f"a test command could not be run ({type(error).__name__})."
            ) from error
        finally:
            command.close()
        if not os.path.exists(os.path.join(folder, "made")):
            complaint = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise HandrailError(f"a test command failed ({complaint or result.returncode}).")
