"""Runs one hook, and ends all that it started."""

import asyncio
import os
import tempfile
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial

import msgspec
from msgspec import Struct

from handrail.gate.hooks.consent import Consent
from handrail.host.jobs import Launch
from handrail.host.paths import is_within
from handrail.installation import ReplacedError
from handrail.policy.exclusions.quotes import ExcludedLines
from handrail.protocol.effects import Place
from handrail.protocol.errors import HandrailError
from handrail.protocol.settings import Hook, Moment
from handrail.tools.base import Bench
from handrail.tools.globs import expand_braces

_HEAD_CHARACTERS = 1500
_TAIL_CHARACTERS = 4500
_NAME_CHARACTERS = 120
_NOT_STARTED = (126, 127)  # as a shell reports a program that it cannot run or find


class Armed(Struct, frozen=True):
    moment: Moment
    hook: Hook
    cwd: str
    env: Mapping[str, str]
    excluded_lines: Callable[[], Awaitable[ExcludedLines]]  # it can read their files
    consent: Consent | None = None  # the user's own need none

    def is_for_tool(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.hook.tools or ("*",))

    def is_for_file(self, place: Place | None, bases: Sequence[str]) -> bool:
        """For a link's name as for its target, and whichever folder the task was started in."""
        if not self.hook.files or not place:
            return not self.hook.files
        return any(
            _matches(pattern, path, bases)
            for path in {place.path, place.named}
            for pattern in self.hook.files
        )


def _matches(pattern: str, path: str, bases: Sequence[str]) -> bool:
    top = min((base for base in bases if is_within(path, base)), key=len, default="")
    names = [path[len(top) :], *[path] * os.path.isabs(pattern)]
    glob = _plain(pattern)
    if glob.startswith("./"):
        glob = glob[1:]
    elif not (glob.startswith("/") or os.path.isabs(pattern)):
        glob = f"*/{glob}"
    globs = expand_braces(glob.replace("**/", "{,*/}").rstrip("/") + "{,/*}")
    return any(fnmatchcase(_plain(name), glob) for name in names for glob in globs)


def _plain(path: str) -> str:
    return path.replace("\\", "/").casefold()


class Ran(Struct, frozen=True):
    name: str  # like `output`, it is bounded and redacted
    exit_code: int | None
    ending: str
    output: str = ""

    @property
    def has_passed(self) -> bool:
        return self.exit_code == 0

    @property
    def has_judged(self) -> bool:
        return self.exit_code not in (None, *_NOT_STARTED)

    @property
    def words(self) -> str:
        return f"`{self.name}` ({self.ending})" + f":\n{self.output}" * bool(self.output)


def name_of(armed: Armed, bench: Bench) -> str:
    return " ".join(bench.redactor.mask(armed.hook.command).split())[:_NAME_CHARACTERS]


async def run(armed: Armed, event: Mapping[str, object], bench: Bench) -> Ran:
    hook, name = armed.hook, name_of(armed, bench)
    about = {"event": armed.moment, "chat": bench.chat, "task": bench.task}
    env = {**armed.env, "HANDRAIL_FILE": str(event.get("file") or "")}
    try:
        screen = partial(bench.screened, excluded=await armed.excluded_lines())
        with tempfile.TemporaryFile() as stdin:  # a pipe would stall on a hook that does not read
            stdin.write(msgspec.json.encode({**about, "folders": bench.folders, **event}) + b"\n")
            stdin.seek(0)
            argv = bench.shell.argv(hook.command)
            launch = Launch(argv, armed.cwd, env, screen=screen, stdin=stdin.fileno())
            # In no chat, so that it is not listed and does not count among the chat's jobs.
            job = await bench.jobs.start("", _owner(bench), hook.command, launch, "utf-8")
    except ReplacedError:  # no verdict of the hook's
        raise
    except (OSError, ValueError, HandrailError) as error:
        return Ran(name, None, bench.redactor.mask(f"it could not be started: {error}"))
    job.is_listed = False
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(job.ended.wait(), hook.timeout)
    finally:
        if job.ended.is_set() and not job.left_processes:
            bench.jobs.release(job)
        else:
            await bench.jobs.stop(job)
    code = job.exit_code
    ending = f"killed at its timeout of {hook.timeout:g} s" if code is None else f"exit {code}"
    return Ran(name, code, ending, _bounded(job.text().strip()))


async def sweep(bench: Bench) -> None:
    """Ends what left its hook's process group. Finding that is too slow to do for each hook."""
    await bench.jobs.stop_task(_owner(bench))


def _owner(bench: Bench) -> str:
    return f"{bench.task}.hooks"


def _bounded(output: str) -> str:
    if len(output) <= _HEAD_CHARACTERS + _TAIL_CHARACTERS:
        return output
    return f"{output[:_HEAD_CHARACTERS]}\n[... left out ...]\n{output[-_TAIL_CHARACTERS:]}"
