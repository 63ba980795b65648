"""Finds the workflow that a task is for, and wires the task up: the same gate, always asking."""

from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.engine.assembly import Assembly
from handrail.engine.remote import NEW_CHAT, Host, check_restrictions
from handrail.engine.rulebook import TaskRulebook
from handrail.engine.workspace import Workspace
from handrail.models.port import Caller
from handrail.policy.decide import Rules
from handrail.protocol.errors import UsageError
from handrail.protocol.events import Access
from handrail.protocol.log import Consulted
from handrail.protocol.methods.account import Named
from handrail.protocol.methods.tasks import WORKFLOW, StartTask, Terms
from handrail.runners.runner import Runner
from handrail.runners.workflow import target
from handrail.runners.workflow.gating import ProposalApprovals, TwoTools, always_asking
from handrail.runners.workflow.runner import WorkflowRunner
from handrail.runners.workflow.target import Workflow
from handrail.team.team import Team
from handrail.tools.base import Bench


class WorkflowRulebook(TaskRulebook):
    def current(self) -> Rules:
        return replace(super().current(), fence=always_asking)


class WorkflowAssembly(Assembly):
    approvals: ProposalApprovals
    _approvals_type, _rulebook_type = ProposalApprovals, WorkflowRulebook
    _gives_guidance = False

    def workflow_runner(
        self, journal: Journal, task: str, terms: Terms, workflow: Workflow
    ) -> tuple[Runner, Bench]:
        bench = self._bench(journal, task)
        gate, _, checkpoints = self._gate(journal, terms, bench, TwoTools(), None)
        around = self._hooked(bench, journal, checkpoints)
        rest = (self._limits, bench, journal, checkpoints)
        return WorkflowRunner(workflow, gate, self.approvals, around, *rest), bench


class WorkflowHost(Host[WorkflowAssembly]):
    assembly = WorkflowAssembly

    def __init__(self, workflow: Workflow) -> None:
        self.workflow, self.first_choice = workflow, workflow.label
        self.key = workflow.endpoint.key

    def runner(
        self, assembly: WorkflowAssembly, journal: Journal, task: str, terms: Terms
    ) -> tuple[Runner, Bench]:
        return assembly.workflow_runner(journal, task, terms, self.workflow)

    def fit(self, request: StartTask) -> StartTask:
        if request.images:
            raise UsageError("A workflow takes no images. Leave them out, or use the local agent.")
        return self._within("A workflow", request, "ask")

    def introduce(self, journal: Journal, asked: Access | None, terms: Terms) -> None:
        workflow, address = self.workflow, self.workflow.endpoint.url
        if len(journal.tallies) == 1:
            journal.write(Consulted(address, workflow.listed_id, workflow.name))
            journal.notice(
                f"This chat is with the workflow {workflow.name} at {address}. Your messages, "
                "their context and the output of its commands go there, and all that it proposes "
                "needs your approval."
            )
        elif asked and asked != terms.access:
            journal.notice(f"All that a workflow proposes needs your approval, also in {asked}.")


async def workflow_host(
    workspace: Workspace, request: StartTask, caller: Caller, chat: str | None, terms: Terms | None
) -> WorkflowHost:
    """`terms` are those of the chat's latest task."""
    team, wanted = Team(caller, workspace.store), request.agent
    if terms and not terms.model.startswith(WORKFLOW):
        raise UsageError(f"This chat is with the local agent. {NEW_CHAT}")
    check_restrictions(workspace, caller, request.folders, "the workflow")
    if not (chat and terms):
        selected = team.selection.agent
        if not wanted and selected and (listed_id := selected.id.removeprefix(WORKFLOW)):
            return WorkflowHost(await target.listed(Named(listed_id, selected.name), team))
        return WorkflowHost(await target.find(wanted or WORKFLOW, caller, team))
    workflow = await workflow_of(workspace, chat, caller)
    names = (WORKFLOW + workflow.listed_id, workflow.label, terms.model)
    if wanted is not None and wanted.casefold() not in map(str.casefold, names):
        raise UsageError(f"This chat is with the workflow {workflow.name}. {NEW_CHAT}")
    return WorkflowHost(workflow)


async def workflow_of(workspace: Workspace, chat: str, caller: Caller) -> Workflow:
    """The address always comes from the settings: a log may come from anyone's backup."""
    team, entries = Team(caller, workspace.store), workspace.store.entries(chat)
    first = next((entry for entry in entries if isinstance(entry, Consulted)), None)
    if first and first.listed_id:
        workflow = await target.listed(Named(first.listed_id, first.name), team)
    else:
        workflow = await target.configured(caller, team)
    if first and first.address != workflow.endpoint.url:
        raise UsageError(
            f"This chat is with a workflow at {first.address}, and your settings now name "
            f"{workflow.endpoint.url}. Start a new chat."
        )
    return workflow
