"""A task's use of the sandbox, which is loaded only when a command needs it."""

import asyncio
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING

from handrail.policy.power import POWER_NAMES, grants_power
from handrail.policy.privacy import Privacy

if TYPE_CHECKING:
    from handrail.host.sandbox import Confined, Confinement, Sandbox
    from handrail.host.sandbox.survey import Surveys
    from handrail.policy.exclusions.quotes import ExcludedLines


class Sandboxes:
    """Those that the engine's tasks have used."""

    def __init__(self, root: str, hidden: Sequence[str], cache_folder: str) -> None:
        self.root, self.hidden, self.cache_folder = root, hidden, cache_folder
        self.records = os.path.join(cache_folder, "running", os.urandom(8).hex())
        self.after_crash = (sys.executable, "-P", "-m", "handrail.gate.after_crash", self.records)
        self._latest: Sandbox | None = None

    @cached_property
    def surveys(self) -> "Surveys":
        """For commands outside the sandbox, which need not wait for one to be found and tried."""
        from handrail.host.sandbox.survey import Surveys

        return Surveys()

    async def get(self, env: Mapping[str, str], wanted: str | None) -> "Sandbox":
        from handrail.host.sandbox import detect

        self._latest = await detect(env, wanted)
        return self._latest

    def approved(self) -> AbstractContextManager[None]:
        """Around an effect that may rightly make files which a confined job may not."""
        return self._latest.approved() if self._latest else nullcontext()


class Containment:
    def __init__(
        self,
        sandboxes: Sandboxes,
        wanted: str | None,
        client_env: Mapping[str, str],
        folders: Sequence[str],
        privacy: Privacy,
        worktree: str | None = None,
    ) -> None:
        self.approved = sandboxes.approved
        self._sandboxes, self._wanted, self._env = sandboxes, wanted, client_env
        self._folders, self._privacy, self._worktree = folders, privacy, worktree

    async def gaps(self) -> str | None:
        """What is not enforced, unless containment is whole."""
        report = (await self._sandboxes.get(self._env, self._wanted)).report
        if report.strength == "full":
            return None
        partial = f"The sandbox here ({report.mechanism}) is partial."
        opening = partial if report.strength == "partial" else "There is no sandbox here."
        return "\n".join([opening, *report.not_enforced])

    async def confine(
        self,
        argv: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        port: int | None,
        hides_excluded: bool,
    ) -> "Confined":
        sandbox = await self._sandboxes.get(self._env, self._wanted)
        return await sandbox.confine(argv, cwd, env, self._confinement(hides_excluded), port)

    async def excluded_lines(self) -> "ExcludedLines":
        from handrail.gate.excluded_texts import texts_of
        from handrail.policy.exclusions.quotes import ExcludedLines

        surveys, confinement = self._sandboxes.surveys, self._confinement(hides_excluded=True)
        return await asyncio.to_thread(
            lambda: ExcludedLines(texts_of(surveys.look(confinement).excluded))
        )

    def _confinement(self, hides_excluded: bool) -> "Confinement":
        from handrail.host.sandbox import Confinement

        sandboxes = self._sandboxes
        return Confinement(
            self._folders,
            grants_power,
            POWER_NAMES,
            self._privacy.excludes,
            sandboxes.hidden,
            sandboxes.cache_folder,
            sandboxes.root,
            hides_excluded,
            self._worktree,
            sandboxes.records,
        )
