"""One message, and its reply to the end."""

import asyncio

from handrail.agent.limits import Paused
from handrail.gate.closing import settle_calls
from handrail.protocol import link
from handrail.protocol.items import ToolItem
from handrail.protocol.log import Compacted, Linked, Relayed, Said, Spent
from handrail.protocol.messages import AssistantMessage, Text
from handrail.runners.link.calls import Calls
from handrail.runners.link.line import Line
from handrail.runners.link.parts import Parts
from handrail.runners.link.record import Record
from handrail.runners.link.relay import Relay
from handrail.team.client import TeamClient


class Exchange:
    def __init__(self, parts: Parts, record: Record, client: TeamClient, linked: Linked) -> None:
        self.was_spent = False  # before this engine came back to it
        self._parts, self._journal, self._record = parts, parts.journal, record
        self._linked, self._line = linked, Line(client, linked, parts.journal, parts.limits)
        self._relay = Relay(parts.journal, record, linked)
        self._calls = Calls(parts, record, self._line)
        self._closed = asyncio.get_running_loop().create_future()

    async def run(self) -> link.Finished:
        record, linked = self._record, self._linked
        accepted = await self._line.send(record.message(linked))
        self.was_spent = accepted.is_spent and linked is record.inherited
        record.write(Relayed(chat=accepted.chat, sent=linked.end, hidden=linked.hidden))
        listening = asyncio.create_task(self._line.listen(self._take))
        serving = asyncio.create_task(self._calls.serve())
        try:
            watched = (listening, serving, self._closed)
            await asyncio.wait(watched, return_when=asyncio.FIRST_COMPLETED)
            if serving.done():
                serving.result()
            await self._withdraw(serving)
            if not listening.done():
                self._parts.limits.check()
            finished = await listening
        except BaseException as error:
            if isinstance(error, Paused) or self._parts.limits.pause_reason:
                self._relay.drop()  # a resume shows it whole
            raise
        finally:
            listening.cancel()
            serving.cancel()
            await asyncio.gather(listening, serving, return_exceptions=True)
        self._conclude(finished)
        return finished

    def _take(self, frame: link.Frame) -> None:
        match frame:
            case link.Asked():
                self._calls.add(frame, self._relay.admit(frame))
            case link.More():
                self._relay.extend(frame)
            case link.Dropped():
                self._relay.drop(frame.id)
            case link.Afresh():
                self._relay.drop()
            case link.Closed() if not self._closed.done():
                self._closed.set_result(None)
                self._journal.notice(f"On the server: {frame.reason}", "warning")
            case link.Noted(is_compaction=True) if frame.id not in self._record.shown:
                # What the agent no longer sees is sent again, and must not be rewritten unread.
                self._record.write(Compacted(self._journal.hidden, self._record.sent, ""))
                self._parts.bench.coverage.forget()
                self._relay.show(frame)
            case link.Spoken() | link.Used() | link.Noted() | link.Delivered():
                self._relay.show(frame)

    async def _withdraw(self, serving: asyncio.Task[None]) -> None:
        """Voids the open approval, and ends the command that runs."""
        parts, journal = self._parts, self._journal
        is_cut_off = serving.done() or self._closed.done()  # a refusal can outrun the stream
        serving.cancel()
        await asyncio.wait([serving])
        if journal.intent or is_cut_off:
            await parts.bench.jobs.stop_task(journal.task)
        if journal.open_calls:
            live = journal.feed.live_items()
            ours = [i for i in live if isinstance(i, ToolItem) and not self._relay.holds(i.id)]
            settle_calls(journal, await parts.checkpoints.end(), ours)

    def _conclude(self, end: link.Finished) -> None:
        self._relay.drop()
        said = Said(AssistantMessage([Text(end.text)], self._parts.agent.label))
        answer = [said] * (end.status == "done" and not self.was_spent)
        self._record.write(Spent(end.bill.usage, end.bill.cost_usd), *answer, Relayed(is_over=True))
