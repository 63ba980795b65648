"""What a tool call is about to do, with every path and program resolved."""

from typing import Literal

from msgspec import Struct

from handrail.protocol.changes import Change

MAX_PATH_CHARACTERS = 4096
PATCH = "patch"  # the name of the call that a workflow's patch becomes


class Place(Struct, frozen=True):
    path: str  # absolute, with no link left in it
    shown: str  # relative to the task's first folder where that is possible
    folder: str | None  # the task's folder that holds it; None if it lies outside them all
    named: str  # absolute, but with its links: a rule on a name holds for either spelling


class _Effect(Struct, tag_field="type", frozen=True):
    pass


class ReadPath(_Effect, tag="read", frozen=True):
    place: Place


class WriteFile(_Effect, tag="write", frozen=True):
    place: Place
    change: Change
    in_buffer: bool  # the change goes to an unsaved editor buffer, not to the disk


class WriteFiles(_Effect, tag="writes", frozen=True):
    """All of them, or none."""

    writes: tuple[WriteFile, ...]


class RunCommand(_Effect, tag="run", frozen=True):
    command: str
    cwd: Place
    argv: tuple[str, ...]  # what is started: the program's full path, or the shell's
    words: tuple[str, ...] | None  # what rules are held against; None if it needs a shell
    stand_ins: tuple[str, ...] = ()  # in a shell line: programs that hide the usual ones
    port: int | None = None
    leaves_sandbox: bool = False


class UseJob(_Effect, tag="job", frozen=True):
    """List, read or stop what this chat started."""

    waits: bool = False


class UseChat(_Effect, tag="chat", frozen=True):
    """Nothing outside the chat: its plan, its evidence, a skill, a question, a subagent."""


class UseService(_Effect, tag="service", frozen=True):
    """Something beyond files and commands."""

    kind: Literal["fetch", "browser", "mcp", "editor", "hook"]
    target: str  # what rules are held against: a host, or SERVER/TOOL
    title: str
    detail: str  # all that would be sent
    changes: bool  # it may change things, so it is never repeated after a crash
    is_local: bool = False  # harmless enough to run unasked in auto
    reaches_files: bool = False  # it is watched like a command, for undo


Lasting = WriteFile | WriteFiles | RunCommand | UseService  # the intent is recorded before these
Effect = ReadPath | UseJob | UseChat | Lasting


def writes_of(effect: Effect | None) -> tuple[WriteFile, ...]:
    if isinstance(effect, WriteFiles):
        return effect.writes
    return (effect,) if isinstance(effect, WriteFile) else ()
