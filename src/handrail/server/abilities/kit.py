"""Answers calls with tools of the kind that the local agent has, by the steps of its gate."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from handrail.agent.loop import Answered
from handrail.gate.gate import failures_told, prepared, with_line_counts
from handrail.gate.report import Report
from handrail.host.baseline.findings import Findings
from handrail.protocol.effects import UseChat
from handrail.protocol.items import ToolKind
from handrail.protocol.messages import ToolCall, ToolSpec
from handrail.server.abilities.workspace.space import Space
from handrail.server.hosted.turn import Turn
from handrail.tools.base import A, AnyTool, Desk, Outcome, Permit, Plan, Tool
from handrail.tools.schemas import specs_of


@dataclass(frozen=True)
class Ability:
    tools: Sequence[AnyTool] = ()
    instructions: str = ""
    on_demand: Sequence[AnyTool] = ()  # offered once a result has loaded them


class Kit:
    asks_again = False

    def __init__(self, turn: Turn, space: Space, abilities: Iterable[Ability]) -> None:
        self._turn, self._space = turn, space
        self._tools: dict[str, AnyTool] = {}
        self._on_demand: dict[str, AnyTool] = {}
        self.instructions = ""
        for ability in abilities:
            self._tools |= {tool.name: tool for tool in ability.tools}
            self._on_demand |= {tool.name: tool for tool in ability.on_demand}
            self.instructions = f"{self.instructions}\n\n{ability.instructions}".strip()
        self._specs = specs_of([*self._tools.values()])

    @property
    def specs(self) -> Sequence[ToolSpec]:
        waiting = self._on_demand
        if added := [waiting.pop(name) for name in self._turn.journal.loaded if name in waiting]:
            self._tools |= {tool.name: tool for tool in added}
            self._specs += specs_of(added)
        return self._specs

    def only_reads(self, call: ToolCall) -> bool:
        return self._tools[call.name].only_reads

    async def answer(self, call: ToolCall) -> Answered:
        turn = self._turn
        report = Report(call, turn.journal, turn.redactor)
        no_desk = cast(Desk, None)  # none of these tools plans, asks or delegates
        permit = Permit(report.progress, None, no_desk, False, lambda _: "deny")
        with failures_told(report, turn.redactor):
            step: Plan | Outcome = prepared(self._tools[call.name], call, report, self._space.bench)
            while isinstance(step, Plan):
                await self._space.admit(step)
                report.admitted(with_line_counts(step), step.diff)
                report.item.path = ""  # no client can open it
                step = await step.execute(permit)
            report.finish(step)
        return report.answered(Findings())


def plain_tool(
    name: str,
    kind: ToolKind,
    description: str,
    arguments: type[A],
    title: Callable[[A], str],
    act: Callable[[A], Awaitable[Outcome]],
) -> Tool[A]:
    """One that has nothing to do with the workspace."""

    def prepare(given: A, _: Any) -> Plan:
        return Plan(UseChat(), lambda _: act(given))

    return Tool(name, kind, description, arguments, title, prepare)
