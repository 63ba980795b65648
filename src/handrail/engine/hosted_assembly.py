"""Wires up a task for a hosted agent: the same gate as ever, with less behind it."""

from functools import partial
from typing import get_args

from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.agent.route import UNKNOWN_WINDOW
from handrail.context.briefing import Gathered
from handrail.engine.assembly import Assembly
from handrail.engine.rulebook import TaskRulebook
from handrail.gate.fence import fenced
from handrail.policy.decide import Rules
from handrail.protocol.errors import UsageError
from handrail.protocol.events import Access
from handrail.protocol.log import SKILL_CATALOG
from handrail.protocol.methods.tasks import StartTask, Terms
from handrail.protocol.settings import Settings
from handrail.runners.hosted import HostedRunner
from handrail.runners.link.parts import Agent, ConfirmedApprovals, Parts, SixTools
from handrail.runners.runner import Work
from handrail.tools.base import Bench


def capped(access: Access, settings: Settings) -> Access:
    return min(access, settings.team.agent_access, key=get_args(Access).index)


class HostedRulebook(TaskRulebook):
    def current(self) -> Rules:
        rules = super().current()
        access = capped(rules.access, self._settings.current())
        return replace(rules, access=access, fence=partial(fenced, rules.locate))


class HostedAssembly(Assembly):
    approvals: ConfirmedApprovals
    _approvals_type, _rulebook_type = ConfirmedApprovals, HostedRulebook

    def hosted_runner(
        self, journal: Journal, task: str, terms: Terms, agent: Agent
    ) -> tuple[HostedRunner, Bench]:
        self._scope.redactor.learn([agent.endpoint.key or ""])
        bench, tools, hooks = self._bench(journal, task), SixTools(), self._hooks
        gate, _, checkpoints = self._gate(journal, terms, bench, tools, None)
        parts = Parts(
            agent,
            terms.access == "read-only",
            journal,
            bench,
            gate,
            checkpoints,
            self.approvals,
            self._limits,
            self._steer,
        )

        def around(work: Work) -> Work:
            return hooks.around(work, bench, journal, checkpoints) if hooks else work

        return HostedRunner(parts, around), bench


class Host:
    """Stands for a hosted agent while its task starts, as a route does for a model."""

    address, window, assembly = None, UNKNOWN_WINDOW, HostedAssembly

    def __init__(self, agent: Agent, settings: Settings) -> None:
        self.agent, self.first_choice, self._settings = agent, agent.label, settings

    def fit(self, request: StartTask) -> StartTask:
        """An editor sends its model with every message, whoever is to answer."""
        if request.max_cost is not None or request.max_steps is not None:
            raise UsageError(
                "A hosted agent runs under your organization's budgets, so a cap on this task's "
                "cost or steps cannot be held. Leave the cap out, or use the local agent."
            )
        access = capped(request.access or "ask", self._settings)
        return replace(request, base_url=None, key=None, effort=None, access=access)

    def trim(self, gathered: Gathered) -> Gathered:
        """Its `skill` tool is the server's, and does not know the skills of this machine."""
        sections = [section for section in gathered.sections if section.kind != SKILL_CATALOG]
        return replace(gathered, sections=sections, broken=[])

    def introduce(self, journal: Journal, asked: Access | None, terms: Terms) -> None:
        if len(journal.tallies) == 1:
            where = f"{self.agent.name}, an agent at {self.agent.endpoint.url}"
            journal.notice(f"This chat is with {where}. What it reads here goes to that server.")
        if asked and asked != terms.access:
            journal.notice(
                f"A hosted agent gets {terms.access} access, not {asked}. To allow more, set "
                "agent_access under [team] in config.toml."
            )
