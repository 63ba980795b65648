"""How the gate differs for a workflow: it has two tools, and whatever they would do is asked."""

from msgspec.structs import replace

from handrail.gate.approvals import Approvals
from handrail.policy.decide import Decision
from handrail.protocol.effects import Effect, ReadPath, RunCommand, WriteFiles
from handrail.protocol.items import ApprovalItem, Proposal
from handrail.runners.workflow import command, patch
from handrail.tools.base import AnyTool, Plan
from handrail.tools.catalog import Toolbox

_BASIS = "a workflow's action always asks"
_TOOLS: dict[str, AnyTool] = {tool.name: tool for tool in (patch.TOOL, command.TOOL)}


def always_asking(effect: Effect, decision: Decision) -> Decision:
    """`decision` is what the user's rules say. Reading is only ever for showing a patch."""
    place = effect.cwd if isinstance(effect, RunCommand) else None
    place = effect.place if isinstance(effect, ReadPath) else place
    if place and place.folder is None:
        reason = f"{place.named} leads outside the open folder. A workflow stays inside."
        return Decision("deny", "a workflow stays inside the task's folders", reason)
    if decision.verdict == "deny" or isinstance(effect, ReadPath):
        return decision
    return Decision("ask", _BASIS, decision.reason)


class TwoTools(Toolbox):
    def __init__(self) -> None:
        super().__init__((), ())

    def find(self, name: str) -> AnyTool | None:
        return _TOOLS.get(name)


class ProposalApprovals(Approvals):
    proposal: Proposal  # the one at hand

    async def ask(self, plan: Plan, decision: Decision, asker: str) -> str:
        if not self.someone_can_answer:  # it is all that the user will see of the proposal
            self._close(self._item(plan, decision, asker), "declined")
            return "no"
        return await super().ask(plan, decision, asker)

    def _item(self, plan: Plan, decision: Decision, asker: str) -> ApprovalItem:
        item = super()._item(plan, decision, asker)
        if isinstance(plan.effect, WriteFiles | RunCommand):  # and not consent to a hook
            files = plan.files if isinstance(plan, patch.PatchPlan) else ()
            item.proposal = replace(self.proposal, files=files)
        return item
