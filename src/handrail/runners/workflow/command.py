"""A workflow's command: run like any other, but with all its output shown as it comes."""

import asyncio
import ntpath
import re
from contextlib import suppress

from msgspec.structs import replace

from handrail.host.jobs import Job
from handrail.protocol.errors import HandrailError
from handrail.tools import run
from handrail.tools.base import Bench, Outcome, Permit, Plan, Progress
from handrail.tools.programs import resolve

_SECONDS = 0.05
_BYTES = 2**16  # at a time; of a flood, the latest


def prepare(arguments: run.Run, bench: Bench) -> Plan:
    encoding, cwd = run.checked_encoding(arguments), arguments.cwd or "."
    is_absolute = cwd.startswith(("/", "\\", "~")) or ntpath.splitdrive(cwd)[0]
    # The workflow is told where the workspace is, and may well name it.
    if cwd not in bench.folders and (is_absolute or ".." in re.split(r"[/\\]", cwd)):
        raise HandrailError(
            "Not run: its `cwd` is absolute or holds `..`. Ask for a folder relative to the "
            "workspace."
        )
    effect = resolve(arguments.command, bench.locate(cwd), bench)

    async def execute(permit: Permit) -> Outcome:
        unsaved = tuple(bench.editors.unsaved_paths())
        job = await run.start(effect, encoding, bench, permit)
        relay = asyncio.create_task(_relay(job, permit.progress))
        try:
            ending = await run.attend(job, arguments, bench, lambda _: None)
            if job.ended.is_set():
                await relay
        finally:
            relay.cancel()
        return run.outcome_of(job, ending, unsaved, bench)

    return Plan(effect, execute)


async def _relay(job: Job, progress: Progress) -> None:
    position, is_over = 0, False
    while not is_over:
        with suppress(TimeoutError):
            is_over = await asyncio.wait_for(job.ended.wait(), _SECONDS)
        text, position = job.lines_since(position, _BYTES)
        if is_over and not job.output.ends_a_line:
            text += job.text().rpartition("\n")[2][-_BYTES:] + "\n"
        if text:
            progress(text)


TOOL = replace(run.TOOL, prepare=prepare, is_watched=True)
