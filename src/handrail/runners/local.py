"""Drives a task with the local loop."""

from handrail.agent.journal import Journal
from handrail.agent.limits import Limits
from handrail.gate.checkpoints import Checkpoints
from handrail.runners.desk import ChatDesk
from handrail.runners.runner import Runner, Work
from handrail.tools.base import Bench


class LocalRunner(Runner):
    def __init__(
        self,
        loop: Work,
        limits: Limits,
        bench: Bench,
        journal: Journal,
        desk: ChatDesk,
        checkpoints: Checkpoints,
    ) -> None:
        super().__init__(loop, limits, bench, journal, checkpoints)
        self._desk = desk

    def pause(self, reason: str) -> None:
        if not (subagents := self._desk.subagents):
            super().pause(reason)
            return
        self._limits.pause_reason = reason
        for runner in subagents.runners:
            runner.pause(reason)
