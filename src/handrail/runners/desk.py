"""What one agent's tools can do in its chat."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from handrail.agent.journal import Journal
from handrail.gate.approvals import Approvals
from handrail.protocol.errors import HandrailError
from handrail.protocol.items import PlanItem, TaskPlan, ToolItem
from handrail.protocol.log import Planned
from handrail.tools.base import Bench, Brief, Cited, Outcome
from handrail.tools.catalog import Toolbox

if TYPE_CHECKING:
    from handrail.runners.subagents import Subagents

_MOST_FOUND = 100
_PAGE_CHARACTERS = 20_000


class EvidenceDesk:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def evidence(self, number: int, start: int) -> str:
        from handrail.agent.evidence import read_evidence

        journal, gauge = self._journal, self._journal.feed.state.gauge
        item = journal.store.item(journal.chat, number)
        if item is None or item.task in journal.hidden:
            raise HandrailError(f"There is no evidence e{number}. Find its id with a query.")
        # A page that took much of a small window would be compacted away at once.
        length = min(_PAGE_CHARACTERS, gauge.window // 3 if gauge else _PAGE_CHARACTERS)
        found = read_evidence(journal.store, journal.chat, number, start, length)
        notes = [found.unavailable, found.next and f"Continue with start={found.next}"]
        return "\n".join([found.title, found.text, *(f"[{note}]" for note in notes if note)])

    def find_evidence(self, query: str) -> list[str]:
        words = query.casefold().split()
        if words == ["files"]:
            from handrail.gate.conflicts import changed_files

            return sorted(changed_files(self._journal).values())
        found = (row for row in self._steps() if all(word in row.casefold() for word in words))
        return list(islice(found, _MOST_FOUND))[::-1]

    def _steps(self) -> Iterator[str]:
        journal = self._journal
        for item in journal.store.newest_items(journal.chat):
            if isinstance(item, ToolItem) and item.task not in journal.hidden:
                yield f"e{item.id} {item.title}: {item.summary or item.status}"


class ChatDesk(EvidenceDesk):
    def __init__(
        self,
        journal: Journal,
        approvals: Approvals,
        tools: Toolbox,
        is_read_only: bool,
        make_subagents: Callable[[], "Subagents"],
    ) -> None:
        super().__init__(journal)
        self.subagents: Subagents | None = None  # while they work
        self._approvals, self._tools = approvals, tools
        self._is_read_only, self._make_subagents = is_read_only, make_subagents
        self._plan_item = 0

    def show_plan(self, plan: TaskPlan) -> None:
        journal, earlier = self._journal, self._journal.transcript.plan
        if self._plan_item or journal.origin != journal.task:  # criteria need not be repeated
            plan = TaskPlan(plan.steps, plan.criteria or (earlier.criteria if earlier else []))
        self._plan_item = self._plan_item or journal.feed.new_id()
        journal.write(Planned(plan), items=[PlanItem(self._plan_item, journal.task, plan)])
        has_work = any(step.status != "done" for step in plan.steps)
        journal.feed.change(plan=plan, plan_awaits_approval=self._is_read_only and has_work)
        journal.feed.save_state()

    async def ask(self, question: str, choices: list[str]) -> str | None:
        return await self._approvals.ask_question(question, choices)

    async def delegate(self, briefs: Sequence[Brief]) -> Outcome:
        self.subagents = self._make_subagents()
        try:
            return await self.subagents.run(briefs)
        finally:
            self.subagents = None

    async def load(self, names: Sequence[str]) -> Outcome:
        return await self._tools.load(names)

    def propose(self, fact: str, cited: Cited, calls: Sequence[int], bench: Bench) -> str:
        from handrail.runners.proposals import propose

        return propose(self._journal, fact, cited, calls, bench)
