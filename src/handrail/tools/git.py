"""Git's status and diff as a read, so that a read-only task has them too."""

import functools
import os
from typing import Annotated, Literal

from msgspec import Meta

from handrail.host.git import DIFF, ask_git, repository_of
from handrail.host.paths import is_within, nearest_folder, place_of
from handrail.host.text import displayable, lines_of
from handrail.protocol.effects import Place, ReadPath
from handrail.protocol.errors import HandrailError
from handrail.tools.base import Arguments, Bench, Outcome, Permit, Plan, Tool, count
from handrail.tools.paging import numbered_page

MAX_DIFFED_FILES = 100


class UseGit(Arguments, frozen=True):
    action: Literal["status", "diff"]
    path: str | None = None
    base: Annotated[str, Meta(description="A branch or commit; default HEAD")] | None = None
    staged: Annotated[bool, Meta(description="Diff only what is staged")] | None = None
    page: int | None = None


def prepare(arguments: UseGit, bench: Bench) -> Plan:
    place = bench.locate(arguments.path)
    # Another repository's settings, and the lists of what it excludes, are not the task's.
    if place.folder is None:
        raise HandrailError(f"{place.shown} is outside the folders of this task.")
    if not bench.is_trusted:
        raise HandrailError("Git is not started until the user trusts this workspace.")

    async def execute(_: Permit) -> Outcome:
        folder = place.path if os.path.isdir(place.path) else nearest_folder(place.path)
        if (repository := repository_of(folder)) is None:
            raise HandrailError(f"{place.shown} is not in a git repository.")
        changes = _Changes(repository, place, bench)
        rows = await (changes.status() if arguments.action == "status" else changes.diff(arguments))
        for path in bench.editors.unsaved_paths():
            if is_within(path, place.path) and not bench.privacy.objection(path):
                changes.notes.append(f"[{changes.shown(path)} has unsaved changes besides.]")
        text = numbered_page(rows + changes.notes, arguments.page)
        return Outcome(text, count(changes.files, "changed file"))

    return Plan(ReadPath(place), execute)


class _Changes:
    def __init__(self, repository: str, place: Place, bench: Bench) -> None:
        self.files = 0
        self.notes: list[str] = []
        self._repository, self._bench = repository, bench
        self._place = os.path.relpath(place.path, repository)
        self._ask = functools.partial(ask_git, repository, repository, bench.outside_env)

    async def status(self) -> list[str]:
        options = ("--porcelain", "-z", "--branch", "--no-renames", "--untracked-files=normal")
        header, *entries = (await self._ask("status", *options, "--", self._place)).split("\0")[:-1]
        visible = set(self._visible([entry[3:] for entry in entries]))
        rows = [
            f"{entry[:2]} {self.shown(self._absolute(entry[3:]))}"
            for entry in entries
            if entry[3:] in visible
        ]
        return [header, *(rows or ["No changes."])]

    async def diff(self, arguments: UseGit) -> list[str]:
        diff = (*DIFF, *["--cached"] * bool(arguments.staged), await self._tree(arguments.base))
        # `--name-only` would also list the files that were only touched.
        listed = await self._ask(*diff, "--numstat", "-z", "--", self._place)
        names = self._visible([row.split("\t", 2)[2] for row in listed.split("\0")[:-1]])
        if (more := len(names) - MAX_DIFFED_FILES) > 0:
            self.notes.append(f"[Left out: {count(more, 'more file')}. Give a narrower path.]")
        # The names in the diff are then those that the model's other tools take.
        first = os.path.relpath(self._bench.folders[0], self._repository).replace(os.sep, "/")
        if not is_within(self._absolute(self._place), self._bench.folders[0]):
            self.notes.append(f"[The paths are relative to {self._repository}.]")
        elif first != "." and not first.startswith(".."):
            diff = (*diff, f"--relative={first}/")
        text = await self._ask(*diff, "--", *names[:MAX_DIFFED_FILES]) if names else ""
        # A file's name also selects what is in a folder that has taken its place.
        text = self._bench.privacy.hide_diffs(displayable(text))
        rows = lines_of(self._bench.redactor.mask_key_material(text))
        return rows or ["No changes to tracked files. `status` lists the untracked ones."]

    def shown(self, path: str) -> str:
        name = place_of(path, self._bench.folders).shown
        return name if name.isprintable() else repr(name)

    async def _tree(self, base: str | None) -> str:
        """Never a file's content, which `HEAD:.env` would name."""
        try:
            name = f"{base or 'HEAD'}^{{commit}}"
            return (await self._ask("rev-parse", "--verify", "--end-of-options", name)).strip()
        except (HandrailError, ValueError):
            if base:
                raise HandrailError(f"There is no branch or commit {base[:200]!r}.") from None
        return (await self._ask("hash-object", "-t", "tree", "--stdin")).strip()  # no commit yet

    def _visible(self, names: list[str]) -> list[str]:
        visible = [n for n in names if not self._bench.privacy.objection(self._absolute(n))]
        self.files = len(visible)
        if hidden := len(names) - len(visible):
            self.notes.append(f"[Hidden: changes to {count(hidden, 'excluded file')}.]")
        return visible

    def _absolute(self, name: str) -> str:
        return os.path.join(self._repository, name.replace("/", os.sep))


TOOL = Tool(
    "git",
    "read",
    "Git's status, or its diff of uncommitted changes, for a file or folder.",
    UseGit,
    lambda arguments: f"Git {arguments.action}" + f" of {arguments.path}" * bool(arguments.path),
    prepare,
)
