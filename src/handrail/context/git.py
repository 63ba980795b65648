"""A folder's branch, uncommitted files and diff."""

import os

from msgspec import Struct

from handrail.context.scope import Scope
from handrail.host import files
from handrail.host.git import DIFF, ask_git
from handrail.host.text import lines_of
from handrail.protocol.errors import HandrailError

MAX_CHANGED_FILES = 100
UNBORN = "No commits yet on "
_NEXT_FILE = "\ndiff --git "


class GitState(Struct):
    """Filled step by step, so that what was found in time can be used."""

    branch: str = ""
    changes: dict[str, str] | None = None  # by absolute path, git's two letters
    unlisted: int = 0
    excluded: int = 0
    diff: list[str] = []
    staged: list[str] = []  # if asked for apart; `diff` then has the rest
    undiffed: int = 0  # files whose changes are in neither


def git_folder(repository: str) -> str:
    folder = os.path.join(repository, ".git")
    if os.path.isfile(folder):  # of a worktree or a submodule
        pointer = os.fsdecode(files.read(folder) or b"").removeprefix("gitdir:").strip()
        return os.path.join(repository, pointer)
    return folder


def tracked_files(repository: str) -> int:
    """From the header of the index, without starting git. 0 if it cannot be told."""
    try:
        with files.opened(None, os.path.join(git_folder(repository), "index")) as index:
            return int.from_bytes(os.read(index, 12)[8:])
    except (OSError, ValueError, HandrailError):
        return 0


class Git:
    def __init__(self, folder: str, repository: str, scope: Scope) -> None:
        self.state = GitState()
        self._folder, self._repository, self._scope = folder, repository, scope

    async def read_branch(self) -> None:
        name = (await self._ask("branch", "--show-current")).strip()
        self.state.branch = self.state.branch or name or "HEAD (no branch)"

    async def read_changes(self, with_untracked: bool, staged_apart: bool) -> None:
        untracked = "--untracked-files=" + ("normal" if with_untracked else "no")
        options = ("--porcelain", "-z", "--branch", "--no-renames", "--no-ahead-behind", untracked)
        header, *entries = (await self._ask("status", *options, "--", ".")).split("\0")[:-1]
        state, objection = self.state, self._scope.privacy.objection
        state.branch = header.removeprefix("## ").partition("...")[0]
        found = {os.path.join(self._repository, e[3:].replace("/", os.sep)): e[:2] for e in entries}
        visible = [path for path in found if not objection(path)]
        listed = visible[:MAX_CHANGED_FILES]
        self._scope.admitted.update(listed)
        state.changes = {path: found[path] for path in listed}
        state.excluded, state.unlisted = len(found) - len(visible), len(visible) - len(listed)
        tracked = [path for path in listed if found[path] != "??"]
        if staged_apart:
            state.diff = await self._diff([path for path in tracked if found[path][1] != " "])
            staged = [path for path in tracked if found[path][0] != " "]
            state.staged = await self._diff(staged, "--cached")
        else:
            base = "--cached" if state.branch.startswith(UNBORN) else "HEAD"
            state.diff = await self._diff(tracked, base)

    async def _diff(self, paths: list[str], *base: str) -> list[str]:
        """Screens only the files that could be sent, but each of them whole."""
        if not paths:
            return []
        scope, names = self._scope, (os.path.relpath(path, self._folder) for path in paths)
        diff = await self._ask(*DIFF, "--relative", *base, "--", *names)
        if (end := diff.find(_NEXT_FILE, scope.limits.diff_characters)) >= 0:
            self.state.undiffed += diff.count(_NEXT_FILE, end)
            diff = diff[: end + 1]
        # A file's name also selects what is in a folder that has taken its place.
        return lines_of(scope.mask_excerpt(scope.privacy.hide_diffs(diff)))

    async def _ask(self, *arguments: str) -> str:
        return await ask_git(self._folder, self._repository, self._scope.outside_env, *arguments)
