"""Ask the model, answer its calls, and repeat until it has none."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from msgspec import Struct

from handrail.agent import prompt
from handrail.agent.journal import Journal
from handrail.agent.limits import Limits, Paused
from handrail.agent.repeats import NUDGE_AT, Repeats
from handrail.agent.window import Window
from handrail.models.port import Reply
from handrail.protocol.errors import HandrailError, OutputLimitError
from handrail.protocol.items import ToolItem
from handrail.protocol.log import Said, Settled
from handrail.protocol.messages import AssistantMessage, Text, ToolCall, ToolResult, UserMessage

MAX_PARALLEL_CALLS = 8
MAX_UNFINISHED_REPLIES = 3  # in a row


class Answered(Struct, frozen=True):
    entry: Settled
    item: ToolItem
    blobs: dict[str, bytes] = {}


class Gate(Protocol):
    async def ready(self) -> None: ...

    def only_reads(self, call: ToolCall) -> bool: ...

    def idle_time(self) -> AbstractContextManager[None]: ...

    async def answer(self, call: ToolCall) -> Answered: ...


Steer = Callable[[Journal], Awaitable[bool]]  # passes on what the user has added, if anything


class Loop:
    def __init__(
        self, window: Window, gate: Gate, journal: Journal, limits: Limits, steer: Steer
    ) -> None:
        self._window, self._gate = window, gate
        self._journal, self._limits, self._steer = journal, limits, steer
        self._repeats = Repeats()

    async def run(self) -> None:
        """Returns when the model has given its final answer."""
        await self._gate.ready()
        await self._answer_open_calls()  # those of a paused task, none of which had begun
        self._take_the_word(prompt.GO_ON)
        unfinished = 0
        while unfinished < MAX_UNFINISHED_REPLIES:
            reply = await self._ask_model()
            if reply.stop == "refusal":
                self._take_the_word(prompt.REFUSED)  # or a resume would take it for an answer
                raise HandrailError("The provider refused to answer. Reword the request.")
            await self._answer_open_calls()
            if reply.message.calls:
                unfinished = unfinished + 1 if reply.stop == "length" else 0
            elif reply.stop == "end" and (reply.message.text.strip() or reply.images):
                if not await self._steer(self._journal):
                    return
            else:
                nudge = prompt.CUT_OFF if reply.stop == "length" else prompt.SILENT
                self._journal.write(Said(UserMessage([Text(nudge)]), continues=True))
                unfinished += 1
        raise OutputLimitError(
            f"{unfinished} replies in a row were empty or cut off at the output limit. "
            "Raise the model's max_output_tokens in config.toml, or use another model."
        )

    def _take_the_word(self, text: str) -> None:
        """Providers refuse a request that ends with the model's own words."""
        messages = (line.message for line in reversed(self._journal.transcript.lines))
        last = next((m for m in messages if not isinstance(m, ToolResult)), None)
        is_answer = isinstance(last, AssistantMessage) and all(call.image for call in last.calls)
        if is_answer and not self._journal.open_calls:
            self._journal.write(Said(UserMessage([Text(text)])))

    async def _ask_model(self) -> Reply:
        self._limits.check_before_request()
        await self._steer(self._journal)
        with self._gate.idle_time():
            return await self._window.reply()

    async def _answer_open_calls(self) -> None:
        calls, tally = list(self._journal.open_calls), self._journal.tally
        changes_before = tally.change_count
        answers = [answer for batch in self._batches(calls) for answer in await self._answer(batch)]
        if tally.change_count - changes_before > sum(len(a.entry.changes) for a in answers):
            self._repeats = Repeats()  # subagents have changed files
        outcomes = ((call, a.entry, a.item) for call, a in zip(calls, answers, strict=True))
        count, title = self._repeats.count(outcomes)
        if count >= NUDGE_AT:
            nudge = prompt.REPEATING.format(count=count, title=title)
            self._journal.write(Said(UserMessage([Text(nudge)])))
            reason = f"The same call failed {count} times in the same way: {title}."
            if count > NUDGE_AT:
                raise Paused(f"{reason} Tell the agent what to do instead, or resume.")
            self._journal.notice(f"{reason} The model was told to try another way.", "warning")

    def _batches(self, calls: Sequence[ToolCall]) -> Iterator[list[ToolCall]]:
        """Neighbouring reads go together. Any other call goes alone, in its turn."""
        reads: list[ToolCall] = []
        for call in calls:
            only_reads = self._gate.only_reads(call)
            if reads and (not only_reads or len(reads) == MAX_PARALLEL_CALLS):
                yield reads
                reads = []
            if only_reads:
                reads.append(call)
            else:
                yield [call]
        if reads:
            yield reads

    async def _answer(self, batch: Sequence[ToolCall]) -> list[Answered]:
        self._limits.check()
        answers = []
        others = [asyncio.create_task(self._gate.answer(call)) for call in batch[1:]]
        try:
            for pending in (self._gate.answer(batch[0]), *others):
                answered = await pending
                self._journal.write(answered.entry, items=[answered.item], blobs=answered.blobs)
                answers.append(Answered(answered.entry, answered.item))  # blobs would pile up
        except BaseException:
            for other in others:
                other.cancel()
            await asyncio.gather(*others, return_exceptions=True)
            raise
        return answers
