"""Wires up a task for a hosted agent: the same gate as ever, with less behind it."""

from functools import partial

from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.engine.assembly import Assembly
from handrail.engine.remote import Host, capped
from handrail.engine.rulebook import TaskRulebook
from handrail.gate.fence import fenced
from handrail.policy.decide import Rules
from handrail.protocol.events import Access
from handrail.protocol.methods.tasks import StartTask, Terms
from handrail.protocol.settings import Settings
from handrail.runners.hosted import HostedRunner
from handrail.runners.link.parts import Agent, ConfirmedApprovals, Parts, SixTools
from handrail.runners.runner import Runner
from handrail.tools.base import Bench


class HostedRulebook(TaskRulebook):
    def current(self) -> Rules:
        rules = super().current()
        access = capped(rules.access, self._settings.current().team.agent_access)
        return replace(rules, access=access, fence=partial(fenced, rules.locate))


class HostedAssembly(Assembly):
    approvals: ConfirmedApprovals
    _approvals_type, _rulebook_type = ConfirmedApprovals, HostedRulebook

    def hosted_runner(
        self, journal: Journal, task: str, terms: Terms, agent: Agent
    ) -> tuple[HostedRunner, Bench]:
        bench = self._bench(journal, task)
        gate, _, checkpoints = self._gate(journal, terms, bench, SixTools(), None)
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
        return HostedRunner(parts, self._hooked(bench, journal, checkpoints)), bench


class AgentHost(Host[HostedAssembly]):
    assembly = HostedAssembly

    def __init__(self, agent: Agent, settings: Settings) -> None:
        self.agent, self.first_choice, self._settings = agent, agent.label, settings
        self.key = agent.endpoint.key

    def runner(
        self, assembly: HostedAssembly, journal: Journal, task: str, terms: Terms
    ) -> tuple[Runner, Bench]:
        return assembly.hosted_runner(journal, task, terms, self.agent)

    def fit(self, request: StartTask) -> StartTask:
        return self._within("A hosted agent", request, self._settings.team.agent_access)

    def introduce(self, journal: Journal, asked: Access | None, terms: Terms) -> None:
        if len(journal.tallies) == 1:
            where = f"{self.agent.name}, an agent at {self.agent.endpoint.url}"
            journal.notice(f"This chat is with {where}. What it reads here goes to that server.")
        if asked and asked != terms.access:
            journal.notice(
                f"A hosted agent gets {terms.access} access, not {asked}. To allow more, set "
                "agent_access under [team] in config.toml."
            )
