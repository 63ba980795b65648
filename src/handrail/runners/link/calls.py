"""Answers the agent's calls through the gate, one at a time and none twice."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.agent.limits import Paused
from handrail.agent.loop import Answered
from handrail.gate.closing import not_run
from handrail.protocol import link
from handrail.protocol.errors import HandrailError
from handrail.protocol.items import ToolItem
from handrail.protocol.log import Relayed, Said, Settled
from handrail.protocol.messages import AssistantMessage, Text, ToolCall, ToolResult
from handrail.runners.link.line import Line, VoidError, excess
from handrail.runners.link.parts import Parts
from handrail.runners.link.record import Record, storable, storables

_MOST_WAITING = 32
_HELD_BACK = "Not run, because the user has written meanwhile. Make the call again if it fits.\n"


class Calls:
    def __init__(self, parts: Parts, record: Record, line: Line) -> None:
        self._parts, self._journal, self._record, self._line = parts, parts.journal, record, line
        self._queue = asyncio.Queue[tuple[link.Asked, str]]()
        self._waiting: set[str] = set()

    def add(self, asked: link.Asked, commentary: str) -> None:
        if len(self._waiting) > _MOST_WAITING:
            raise excess(f"over {_MOST_WAITING} calls at once")
        if asked.call not in self._waiting:
            self._waiting.add(asked.call)
            self._queue.put_nowait((asked, commentary))

    async def serve(self) -> None:
        """Until the server wants no more, or this is cancelled."""
        with suppress(VoidError):
            while True:
                with self._parts.gate.idle_time():
                    asked, commentary = await self._queue.get()
                outcome = self._record.outcome(asked.call) or await self._answer(asked, commentary)
                await self._line.tell(self._result(outcome))
                self._waiting.discard(asked.call)
                self._parts.limits.check()

    async def _answer(self, asked: link.Asked, commentary: str) -> Settled:
        parts, journal, record = self._parts, self._journal, self._record
        call = ToolCall(asked.call, asked.name, asked.arguments)
        if call not in journal.open_calls:  # it is there if a pause came before it began
            record.write(*not_run(journal))
            await parts.steer(journal)
            said = AssistantMessage([Text(commentary), call], parts.agent.label)
            record.write(Said(said))
        if words := record.words(record.sent):
            answered, sent = _held_back(call, words, journal), journal.transcript.end
            record.write(answered.entry, Relayed(sent=sent), items=[answered.item])
            return answered.entry
        parts.approvals.confirm = lambda: self._line.tell(link.Working(call.id))
        reporting = asyncio.create_task(self._report_work(asked))
        try:
            answered = await parts.gate.answer(call)
        finally:
            reporting.cancel()
            parts.approvals.confirm = None
        record.write(answered.entry, items=[answered.item], blobs=answered.blobs)
        return answered.entry

    async def _report_work(self, asked: link.Asked) -> None:
        """A command may take as long as it needs. An approval that sits earns no time."""
        with suppress(HandrailError, Paused):  # the stream tells of it too
            while True:
                await asyncio.sleep(asked.wait / 4)
                if not self._parts.approvals.open:
                    await self._line.tell(link.Working(asked.call))

    def _result(self, outcome: Settled) -> link.Result:
        """Only what the model gets leaves this machine, and a line for the chat's history."""
        result, mask = outcome.result, self._parts.bench.redactor.mask
        item = self._journal.store.item(self._journal.chat, outcome.evidence)
        if not isinstance(item, ToolItem):
            item = ToolItem(0, "", "other", result.name, "not_run")
        return link.Result(
            result.call_id,
            storable(result.text)[: link.MAX_CHARACTERS],
            result.is_error,
            result.images,
            storables(outcome.standing),
            storable(outcome.request),
            "unknown" if item.status == "running" else item.status,
            storable(mask(item.summary))[: link.MAX_LINE_CHARACTERS],
        )


def _held_back(call: ToolCall, words: link.Words, journal: Journal) -> Answered:
    """The agent reads only results in mid-reply, so this is how the user steers it."""
    text, images = _HELD_BACK + words.context + words.text, tuple(words.images[: link.MAX_IMAGES])
    result = ToolResult(call.id, call.name, text, images=images)
    item = ToolItem(journal.feed.new_id(), journal.task, "other", call.name[:100], "not_run")
    entry = Settled(result, evidence=item.id, request=words.text, standing=words.standing)
    return Answered(entry, replace(item, summary="the agent reads your message first"))
