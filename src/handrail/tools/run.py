import asyncio
import os
import time
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from handrail.host.jobs import Job, Launch
from handrail.host.paths import place_of
from handrail.host.text import decode
from handrail.protocol.effects import RunCommand
from handrail.protocol.errors import HandrailError
from handrail.tools.base import Arguments, Bench, Confine, Outcome, Permit, Plan, Progress, Tool
from handrail.tools.guards import check_unmasked
from handrail.tools.job import excerpt
from handrail.tools.programs import resolve

MAX_COMMAND_CHARACTERS = 100_000
_FIRST_OUTPUT_SECONDS = 1.0  # long enough for a background job to fail where the model sees it
_PROGRESS_SECONDS = 0.1
_PROGRESS_BYTES = 4000
_WAY_OUT = "To ask the user to run it outside the sandbox, set unsandboxed=true."
_BLOCKED = (
    "[It ran in the sandbox, which has no network, hides excluded files and writes only to the "
    f"workspace. That may be what stopped it. Run git by itself, not in a chain. {_WAY_OUT}]"
)


class Run(Arguments, frozen=True):
    command: str
    cwd: str | None = None
    timeout: Annotated[float, Meta(description="Seconds until it is killed")] | None = None
    background: Annotated[bool, Meta(description="For servers and watchers")] | None = None
    port: Annotated[int, Meta(description="That a background server listens on")] | None = None
    unsandboxed: Annotated[bool, Meta(description="Only after the sandbox blocked it")] | None = (
        None
    )
    encoding: Annotated[str, Meta(description="Of the output, if not UTF-8")] | None = None


def checked_encoding(arguments: Run) -> str:
    """Refuses what cannot be run, and gives the encoding of the output."""
    command = arguments.command
    if not command.strip() or "\0" in command or len(command) > MAX_COMMAND_CHARACTERS:
        raise HandrailError(f"Give a command of up to {MAX_COMMAND_CHARACTERS:,} characters.")
    check_unmasked(command)
    return decode(b"    ", arguments.encoding).encoding


def prepare(arguments: Run, bench: Bench) -> Plan:
    encoding = checked_encoding(arguments)
    effect = resolve(arguments.command, bench.locate(arguments.cwd), bench)
    effect = replace(
        effect, port=arguments.port or None, leaves_sandbox=bool(arguments.unsandboxed)
    )

    async def execute(permit: Permit) -> Outcome:
        unsaved = tuple(bench.editors.unsaved_paths())
        job = await start(effect, encoding, bench, permit)
        ending = await attend(job, arguments, bench, permit.progress)
        return outcome_of(job, ending, unsaved, bench)

    return Plan(effect, execute)


async def start(effect: RunCommand, encoding: str, bench: Bench, permit: Permit) -> Job:
    cwd = effect.cwd.path
    if os.path.realpath(cwd) != cwd or not os.path.isdir(cwd):
        raise HandrailError(f"Not run: {effect.cwd.shown} is not a folder.")
    launch = Launch(effect.argv, cwd, bench.env)
    if permit.confine:
        launch = await _confined(effect, bench, permit.confine)
    launch = replace(launch, screen=permit.screen(bench), port=effect.port)
    try:
        return await bench.jobs.start(bench.chat, bench.task, effect.command, launch, encoding)
    except FileNotFoundError:
        raise HandrailError(
            f"Not run: the interpreter in the #! line of {effect.argv[0]} does not exist. "
            "A CRLF line ending there has this effect too."
        ) from None


async def _confined(effect: RunCommand, bench: Bench, confine: Confine) -> Launch:
    cwd, words = effect.cwd.path, effect.words or ()
    argv, safeguards = list(effect.argv), dict[str, str]()
    if words[:1] == ("git",):
        from handrail.host.git import hardened

        env = {**bench.env, "GIT_CONFIG_COUNT": "0"}  # the sandbox withholds the user's own
        argv, safeguards = await hardened(argv, cwd, env)
    # To these a hidden file would look changed, and their diffs are screened anyway.
    is_screened = words[:2] in {("git", name) for name in ("status", "diff", "log", "show")}
    try:
        confined = await confine(argv, cwd, bench.env, effect.port, not is_screened)
    except HandrailError as error:
        raise HandrailError(f"Not run: {error}\n{_WAY_OUT}") from None
    env = confined.env | safeguards  # last, or they would be withheld like any secret
    return Launch(confined.argv, cwd, env, confined.pass_fds, confined.close, is_confined=True)


async def attend(job: Job, arguments: Run, bench: Bench, progress: Progress) -> str:
    """Wait for as long as the model should, and say how things then stand."""
    timeout = arguments.timeout if arguments.timeout and arguments.timeout > 0 else None
    patience = timeout or bench.settings.commands.background_after
    if arguments.background:
        patience = min(patience, _FIRST_OUTPUT_SECONDS)
    if await _wait(job, patience, progress):
        if not job.left_processes:
            bench.jobs.release(job)
            return f"exit {job.exit_code}"
        bench.jobs.keep(job)
        return f"exit {job.exit_code}; what it started runs on as job {job.id}"
    if patience == timeout:
        await bench.jobs.stop(job)
        bench.jobs.release(job)
        return f"killed at its timeout of {timeout:g} s"
    bench.jobs.keep(job, timeout and timeout - patience)
    return f"still running, as background job {job.id}"


async def _wait(job: Job, seconds: float, progress: Progress) -> bool:
    deadline, position = time.monotonic() + seconds, 0
    while (left := deadline - time.monotonic()) > 0:
        try:
            async with asyncio.timeout(min(left, _PROGRESS_SECONDS)):
                return await job.ended.wait()
        except TimeoutError:
            text, position = job.lines_since(position, _PROGRESS_BYTES)
            if text:
                progress(text)
    return job.ended.is_set()


def outcome_of(job: Job, ending: str, unsaved: tuple[str, ...], bench: Bench) -> Outcome:
    log = job.text()
    output = excerpt(log, job)
    rows = [output.removesuffix("\n") or "(no output)", f"[{ending}]"]
    rows += [f"[{notice}]" for notice in job.notices]
    if job.launch.is_confined:
        from handrail.host.sandbox import looks_blocked

        if looks_blocked(output, job.exit_code):
            rows.append(_BLOCKED)
            ending += ", perhaps blocked by the sandbox"
    places = [place for path in unsaved if (place := place_of(path, bench.folders)).folder]
    if places:
        names = ", ".join(place.shown for place in places)
        rows.append(f"[It saw older text than the user's editor has, unsaved, for: {names}]")
        ending += f"; ran without the unsaved changes in {names}"
    return Outcome(
        "\n".join(rows),
        ending,
        failed=job.was_stopped or bool(job.exit_code),
        output=output,
        exit_code=job.exit_code,
        job=job.id if job.running else None,
        unsaved=unsaved,
        also_changed=(f"what job {job.id} changes in the background",) * job.running,
        blobs={job.id: log.encode()} if output != log and not job.running else {},
    )


TOOL = Tool(
    "run",
    "run",
    "Run a shell command and get its output and exit code. It has no stdin and keeps no state, so "
    "set cwd instead of using cd. Long output is shortened for you: do not pipe to head or tail. "
    "With no timeout, a slow command becomes a background job.",
    Run,
    lambda arguments: f"Run {arguments.command}",
    prepare,
)
