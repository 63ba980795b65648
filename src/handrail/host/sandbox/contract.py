"""What the sandbox is given, and what it gives back."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from typing import Literal, Protocol

from msgspec import Struct

from handrail.protocol.methods.permissions import SandboxReport

Access = Literal["write", "read", "none"]
Layout = dict[str, Access]  # by real path; the deepest entry that holds a file decides


class Confinement(Struct, frozen=True):
    """The predicates get a POSIX path relative to its folder; a folder's ends with a slash.

    Their answers are remembered for as long as they compare equal: pass the same ones while the
    rules stay the same, and others when the rules have changed. `is_protected` is also sent into
    the sandbox, so it is a plain function that uses only built-ins and constants.
    """

    folders: Sequence[str]  # writable, as real paths
    is_protected: Callable[[str], bool]  # read-only; every `.git` is so in any case
    protected_names: Sequence[str]  # the usual ones, for where files cannot be looked for
    is_excluded: Callable[[str], bool]  # unreadable
    hidden: Sequence[str]  # absolute paths that are unreadable too
    cache_folder: str  # the workspace's own; it lasts from command to command
    root: str | None = None  # of the workspace: excluded files anywhere in it are hidden
    hides_excluded: bool = True
    worktree: str | None = None  # that holds the folders; it and the root are both looked through
    records: str | None = None  # how the paths of files begin that allow tidying after a crash


class Confined:
    """A command that is ready to start, and what is held for it until it has ended."""

    def __init__(self, argv: Sequence[str], env: Mapping[str, str]) -> None:
        self.argv, self.env = list(argv), dict(env)
        self.pass_fds: list[int] = []
        self.cleanup = ExitStack()
        self.notices: list[str] = []

    def hand_over(self, descriptor: int) -> str:
        """Pass the descriptor on and own it from now. Gives its number, as an argument."""
        self.cleanup.callback(os.close, descriptor)
        self.pass_fds.append(descriptor)
        return str(descriptor)

    def close(self) -> list[str]:
        """Says, once, what had to be undone. Any thread may call it."""
        self.cleanup.close()
        notices, self.notices = self.notices, []
        return notices


class Request(Struct, frozen=True):
    cwd: str
    layout: Layout
    private: Collection[str]  # those of its entries that are credentials or Handrail's own
    confinement: Confinement
    port: int | None
    reserved: Sequence[str] = ()  # protected, but out of a mount's reach: links, and missing files


class Mechanism(Protocol):
    report: SandboxReport
    guards_new_names: bool  # if not, protected files that appear are moved aside afterwards

    def wrap(self, command: Confined, request: Request) -> None:
        """Change the command so that it starts inside the sandbox."""
