"""What the gate says to the user and to the model."""

from collections.abc import Sequence
from typing import assert_never

from handrail.protocol.effects import (
    Effect,
    ReadPath,
    RunCommand,
    UseChat,
    UseJob,
    UseService,
    WriteFile,
    WriteFiles,
)

DECLINED = "The user declined this.\nDo not retry it or work around it: ask what they want instead."
NOBODY_TO_ASK = (
    "Declined: it needs approval, and nobody is there to give it.\n"
    "Do not retry it or work around it: finish by saying what you wanted to do."
)
INTERRUPTED = "This call was interrupted, may have had effects.\nCheck before you repeat it."
NOT_RUN = "This call was not run: the task was interrupted first."
_FILES_NAMED = 50


def at_risk(files: Sequence[str]) -> str:
    more = [f"and {len(files) - _FILES_NAMED} more"] * (len(files) > _FILES_NAMED)
    return "\n  ".join(["It can discard uncommitted work in:", *files[:_FILES_NAMED], *more])


def question(effect: Effect) -> str:
    match effect:
        case ReadPath(place):
            return f"Read {place.shown}"
        case WriteFile(place, change):
            return f"{'Edit' if change.before else 'Create'} {place.shown}"
        case WriteFiles(writes):
            return f"Patch {writes[0].place.shown if len(writes) == 1 else f'{len(writes)} files'}"
        case RunCommand(cwd=cwd):
            return "Run a command" + (f" in {cwd.shown}" if cwd.shown != "." else "")
        case UseService(title=title):
            return title
        case UseJob() | UseChat():
            return "Use a tool"
        case _:
            assert_never(effect)
