"""The hooks at a task's end, which can send the agent back to work."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.agent.limits import Paused
from handrail.gate.checkpoints import Checkpoints
from handrail.gate.hooks import process
from handrail.gate.hooks.aftermath import changed_by_hooks
from handrail.gate.hooks.process import Armed, Ran
from handrail.host.baseline.findings import Findings
from handrail.protocol.effects import RunCommand
from handrail.protocol.items import ToolItem
from handrail.protocol.log import Delegated, Said, Settled
from handrail.protocol.messages import AssistantMessage, Text, ToolResult, UserMessage
from handrail.tools.base import Bench

MAX_RETURNS = 3
_GO_ON = "You are not done. Fix the cause, leave the hook alone, and then give your summary again."


class EndHooks:
    def __init__(
        self, armed: Sequence[Armed], bench: Bench, journal: Journal, checkpoints: Checkpoints
    ) -> None:
        self._armed = [each for each in armed if each.moment == "end"]
        self._bench, self._journal, self._checkpoints = bench, journal, checkpoints

    async def around(self, work: Callable[[], Awaitable[None]]) -> None:
        if not self._has_answered():  # it has if it was paused in these hooks
            await work()
        for returns in range(MAX_RETURNS + 1):
            objections, notes = await self._run_all(returns)
            if not objections:
                return
            words = [f"The user's end hook failed: {ran.words}" for ran in objections]
            text = self._bench.redactor.mask("\n".join([*words, *notes, _GO_ON]))
            self._journal.write(Said(UserMessage([Text(text)])))
            if returns < MAX_RETURNS:
                await work()
        raise Paused(
            f"The hook `{objections[0].name}` still fails after {MAX_RETURNS} more attempts. "
            "Tell the agent what to do, correct the hook, or resume."
        )

    def _has_answered(self) -> bool:
        last = next((line.message for line in self._journal.transcript.lines[-1:]), None)
        return isinstance(last, AssistantMessage) and not last.calls

    async def _run_all(self, returns: int) -> tuple[list[Ran], list[str]]:
        objections, notes, tally = [], [], self._journal.tally
        for armed in self._armed:
            if armed.consent:
                await armed.consent.seek()
                if not armed.consent.is_given:
                    continue
            event = {"answer": tally.text, "changed": list(tally.changes), "returns": returns}
            ran, found = await self._run(armed, event)
            notes += changed_by_hooks(found.changes, self._bench)
            if not ran.has_judged:  # nothing that the model does would mend it
                self._journal.notice(f"An end hook gave no verdict: {ran.words}", "warning")
            elif not ran.has_passed:
                objections.append(ran)
        return objections, notes

    async def _run(self, armed: Armed, event: dict[str, object]) -> tuple[Ran, Findings]:
        journal, bench, command = self._journal, self._bench, armed.hook.command
        ran = Ran(process.name_of(armed, bench), None, "stopped")
        item = ToolItem(journal.feed.new_id(), journal.task, "run", f"Hook {ran.name}", "running")
        with journal.store.transaction(flush=True):  # by this a crash is noticed
            journal.store.put_item(journal.chat, item)
        journal.feed.open(item)
        try:
            await self._checkpoints.begin(" ".join([command, *journal.tally.changes]))
            ran = await process.run(armed, event, bench)
            found = await self._checkpoints.end()
        except asyncio.CancelledError:
            self._record(armed, ran, await self._checkpoints.end(), item)
            raise
        self._record(armed, ran, found, item)
        return ran, found

    def _record(self, armed: Armed, ran: Ran, found: Findings, item: ToolItem) -> None:
        effect = RunCommand(ran.name, self._bench.locate(armed.cwd), (), None)
        result = ToolResult("", "hook", "")
        outcome = found.added_to(Settled(result, took_effect=True, exit_code=ran.exit_code))
        status = "done" if ran.has_passed else "failed"
        item = replace(item, status=status, summary=ran.ending, text=ran.output)
        self._journal.write(Delegated(effect, outcome), items=[item], blobs=found.blobs)
