"""The loop's gate in a hosted turn: it records each intent, and passes the call to its hands."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from handrail.agent.limits import Paused
from handrail.agent.loop import Answered
from handrail.gate.closing import not_run, unknown_outcome
from handrail.gate.report import MAX_LINE_CHARACTERS, Report
from handrail.host.baseline.findings import Findings
from handrail.policy.faults import log_fault
from handrail.protocol.effects import UseService
from handrail.protocol.errors import HandrailError
from handrail.protocol.items import CallStatus, ToolItem
from handrail.protocol.log import Intended
from handrail.protocol.messages import ToolCall, ToolSpec
from handrail.server.hosted.turn import Hands, Turn


class Dispatch:
    def __init__(self, turn: Turn, outfit: Sequence[Hands]) -> None:
        self._turn, self._journal, self._outfit = turn, turn.journal, outfit
        self._specs: tuple[ToolSpec, ...] = ()

    def specs(self) -> tuple[ToolSpec, ...]:
        """The same object until they change."""
        by_name: dict[str, ToolSpec] = {}
        for hands in self._outfit:
            by_name |= {spec.name: spec for spec in hands.specs if spec.name not in by_name}
        if (specs := tuple(by_name.values())) != self._specs:
            self._specs = specs
        return self._specs

    async def ready(self) -> None:
        """What may have happened before a crash is not run again, nor is what was to follow it."""
        journal = self._journal
        if intent := journal.intent:
            hands = self._hands_for(call := journal.open_calls[0])
            if not (hands and hands.asks_again):
                entry, item = unknown_outcome(call, intent.item)
                journal.write(entry, *not_run(journal)[1:], items=[item])

    def idle_time(self) -> AbstractContextManager[None]:
        return nullcontext()

    def only_reads(self, call: ToolCall) -> bool:
        hands = self._hands_for(call)
        return hands is not None and hands.only_reads(call)

    async def answer(self, call: ToolCall) -> Answered:
        hands = self._hands_for(call)
        if call.image:
            return self._refused(call, "failed", "A hosted agent cannot save generated images.")
        if hands is None:
            names = ", ".join(spec.name for spec in self.specs()) or "(you have none)"
            return self._refused(call, "failed", f"There is no such tool. Use one of: {names}.")
        if call.problem:
            return self._refused(call, "failed", call.problem)
        if not hands.only_reads(call):
            if self._turn.read_only:
                return self._refused(call, "denied", "Denied. This chat can only read and search.")
            self._journal.write(self._journal.intent or self._intent(call))
        await self._turn.flush()  # also for a read, whose key must not come up a second time
        return await self._answer_by(hands, call)

    async def _answer_by(self, hands: Hands, call: ToolCall) -> Answered:
        try:
            return await hands.answer(call)
        except Paused:
            raise
        except HandrailError as error:
            return self._refused(call, "failed", str(error))
        except Exception:  # a fault in one tool should cost one call, not the reply
            log_fault(self._turn.redactor)
            return self._refused(call, "failed", "The server failed on this call. See its log.")

    def _hands_for(self, call: ToolCall) -> Hands | None:
        having = (h for h in self._outfit if any(spec.name == call.name for spec in h.specs))
        return next(having, None)

    def _intent(self, call: ToolCall) -> Intended:
        title = self._turn.redactor.mask(f"{call.name} {call.arguments}")[:MAX_LINE_CHARACTERS]
        item = ToolItem(self._journal.feed.new_id(), self._turn.id, "other", title, "running")
        return Intended(UseService("mcp", call.name, title, "", changes=True), item)

    def _refused(self, call: ToolCall, status: CallStatus, text: str) -> Answered:
        report = Report(call, self._journal, self._turn.redactor)
        report.refuse(status, text)
        return report.answered(Findings())
