"""What a hosted task works with, and how its gate differs from a local task's."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from handrail.agent.journal import Journal
from handrail.agent.limits import Limits
from handrail.agent.loop import Steer
from handrail.gate.approvals import Approvals
from handrail.gate.checkpoints import Checkpoints
from handrail.gate.gate import Gate
from handrail.gate.judge import RefusedError
from handrail.models.endpoint import Endpoint
from handrail.policy.decide import Decision
from handrail.protocol import link
from handrail.protocol.errors import HandrailError
from handrail.protocol.messages import ToolSpec
from handrail.protocol.methods.tasks import HOSTED
from handrail.tools.base import AnyTool, Bench, Plan
from handrail.tools.catalog import CORE, Toolbox


@dataclass(frozen=True)
class Agent:
    endpoint: Endpoint
    organization: str
    id: str
    name: str

    @property
    def label(self) -> str:
        """It stands where a local task names its model."""
        return HOSTED + self.name


class SixTools(Toolbox):
    def __init__(self) -> None:
        super().__init__((), ())

    def find(self, name: str) -> AnyTool | None:
        return CORE[name] if name in link.TOOLS else None

    def specs(self) -> tuple[ToolSpec, ...]:
        return tuple(spec for spec in super().specs() if spec.name in link.TOOLS)


class ConfirmedApprovals(Approvals):
    """A yes counts only if the server still wants the call: word of a stop may be on its way."""

    confirm: Callable[[], Awaitable[None]] | None = None

    async def ask(self, plan: Plan, decision: Decision, asker: str) -> str:
        answer = await super().ask(plan, decision, asker)
        if answer != "no" and self.confirm:
            try:
                await self.confirm()
            except HandrailError as error:
                raise RefusedError("not_run", "the server withdrew the call", str(error)) from None
        return answer


@dataclass(frozen=True)
class Parts:
    agent: Agent
    is_read_only: bool
    journal: Journal
    bench: Bench
    gate: Gate
    checkpoints: Checkpoints
    approvals: ConfirmedApprovals
    limits: Limits
    steer: Steer
