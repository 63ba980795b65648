"""The `evidence` tool, which gives back what a compaction left out."""

from collections.abc import Sequence

import msgspec

from handrail.agent.loop import Answered
from handrail.gate.report import Report
from handrail.host.baseline.findings import Findings
from handrail.protocol.errors import HandrailError
from handrail.protocol.messages import ToolCall, ToolSpec
from handrail.runners.desk import EvidenceDesk
from handrail.server.hosted.turn import Hands, Turn
from handrail.tools.evidence import TOOL, Recall, recall
from handrail.tools.schemas import specs_of

_SPECS = specs_of([TOOL])


class RecallHands:
    instructions, asks_again = "", True

    def __init__(self, turn: Turn) -> None:
        self._turn = turn

    @property
    def specs(self) -> Sequence[ToolSpec]:
        return _SPECS if TOOL.name in self._turn.journal.loaded else ()

    def only_reads(self, call: ToolCall) -> bool:
        return True

    async def answer(self, call: ToolCall) -> Answered:
        try:
            arguments = msgspec.json.decode(call.arguments, type=Recall, strict=False)
        except msgspec.DecodeError as error:
            raise HandrailError(f"Not run: {error}.") from None
        outcome = recall(arguments, EvidenceDesk(self._turn.journal))
        report = Report(call, self._turn.journal, self._turn.redactor)
        report.item.kind = TOOL.kind
        report.open(TOOL.title(arguments))
        report.finish(outcome)
        return report.answered(Findings())


async def recall_hands(turn: Turn) -> Sequence[Hands]:
    return [RecallHands(turn)]
