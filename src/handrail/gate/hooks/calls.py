"""The hooks around one agent's calls. They can refuse a call, and never approve one."""

import asyncio
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.agent.loop import Answered
from handrail.gate.checkpoints import Checkpoints
from handrail.gate.hooks import process
from handrail.gate.hooks.aftermath import with_aftermath
from handrail.gate.hooks.process import Armed, Ran
from handrail.gate.judge import RefusedError
from handrail.host.baseline.findings import Findings
from handrail.protocol.effects import (
    PATCH,
    Effect,
    Place,
    ReadPath,
    UseService,
    WriteFile,
    WriteFiles,
)
from handrail.protocol.log import Delegated, Hooked, Intended, Settled
from handrail.protocol.messages import ToolCall, ToolResult
from handrail.protocol.settings import Moment
from handrail.tools.base import Bench

_LAPSED = (
    "Denied. The repository's hooks were changed during this task, and the user has not allowed "
    "the new ones. Finish by telling them."
)


class CallHooks:
    def __init__(
        self, armed: Sequence[Armed], bench: Bench, journal: Journal, checkpoints: Checkpoints
    ) -> None:
        self._armed = [each for each in armed if each.moment != "end"]
        self._bench, self._journal, self._checkpoints = bench, journal, checkpoints
        self._place: Place | None = None  # of the call at hand: those with hooks go one by one
        self._edits: list[tuple[ToolCall, Place]] = []  # what a patch is to a hook

    def concern(self, call: ToolCall) -> bool:
        return any(armed.is_for_tool(call.name) for armed in self._armed)

    async def before(self, call: ToolCall, effect: Effect, verdict: str) -> None:
        """Raises RefusedError unless every hook passes. `verdict` is that of the rules."""
        if verdict == "deny":  # what a hook prints could quote an excluded file
            return
        if call.name == PATCH:
            return
        self._place = effect.place if isinstance(effect, ReadPath | WriteFile) else None
        # Also for later hooks: once the call has had its effect, a pause would wait for the answer.
        for armed in (*self._matching("before", call), *self._matching("after", call)):
            if armed.consent:
                await armed.consent.seek()
        for armed in self._matching("before", call):
            if armed.consent and armed.consent.has_lapsed:  # or an edit could switch a guard off
                raise RefusedError("denied", "the repository's hooks have changed", _LAPSED)
            if not armed.consent or armed.consent.is_given:
                ran = await self._run_before(armed, call)
                if not ran.has_passed:
                    if isinstance(effect, ReadPath) and verdict == "ask":
                        ran = replace(ran, output="")  # or one that nobody has let the model read
                    first = ran.output.partition("\n")[0] or ran.ending
                    text = f"Denied. A hook blocked this: {first}\nThe user's hook {ran.words}"
                    raise RefusedError("denied", f"hook `{armed.hook.command}`", text)

    async def before_patch(self, effect: WriteFiles, verdict: str) -> None:
        """A hook sees an edit of each file, so that a guard on edits holds for patches too."""
        self._edits = []
        for write in effect.writes:
            name = "edit_file" if write.change.before else "write_file"
            edit = ToolCall("", name, msgspec.json.encode({"path": write.place.shown}).decode())
            self._edits.append((edit, write.place))
            await self.before(edit, write, verdict)

    async def after(self, call: ToolCall, answered: Answered) -> Answered:
        if call.name == PATCH:
            edits, self._edits = self._edits, []
            for edit, self._place in edits:
                answered = await self.after(edit, answered)
            return answered
        entry, item, journal, place = answered.entry, answered.item, self._journal, self._place
        if not entry.took_effect or (item.kind == "edit" and item.status != "done"):
            return answered
        hooks = [armed for armed in self._matching("after", call) if _may_run(armed)]
        if not hooks:
            return answered
        effect = UseService("hook", call.name, item.title, "", changes=True)
        intent = Intended(journal.intent.effect if journal.intent else effect, item, done=entry)
        journal.write(intent, blobs=answered.blobs, flush=True)
        result = {"status": item.status, "text": entry.result.text, "exit_code": entry.exit_code}
        event = {**self._event(call), "result": result}
        named = [place.shown if place else "", *(armed.hook.command for armed in hooks)]
        await self._checkpoints.begin(" ".join(named))
        runs = [await process.run(armed, event, self._bench) for armed in hooks]
        answered = replace(answered, blobs={})  # they are stored already
        return await with_aftermath(answered, runs, place, self._checkpoints, self._bench)

    async def _run_before(self, armed: Armed, call: ToolCall) -> Ran:
        """What it changes is recorded at once, whatever becomes of the call."""
        self._journal.write(Hooked())
        named = [self._place.shown if self._place else "", armed.hook.command]
        try:
            await self._checkpoints.begin(" ".join(named))
            ran = await process.run(armed, self._event(call), self._bench)
            found = await self._checkpoints.end()
        except (asyncio.CancelledError, Exception):
            self._record(await self._checkpoints.end())
            raise
        self._record(found)
        return ran

    def _record(self, found: Findings) -> None:
        outcome = found.added_to(Settled(ToolResult("", "hook", "")))
        self._journal.write(Delegated(None, outcome), blobs=found.blobs)

    def _matching(self, moment: Moment, call: ToolCall) -> list[Armed]:
        return [
            each
            for each in self._armed
            if each.moment == moment
            and each.is_for_tool(call.name)
            and each.is_for_file(self._place, self._bench.shelves.bases)
        ]

    def _event(self, call: ToolCall) -> dict[str, object]:
        return {
            "tool": call.name,
            "arguments": msgspec.Raw(msgspec.json.format(call.arguments.encode(), indent=-1)),
            "file": self._place and self._place.path,
            "subagent": self._journal.parent is not None,
        }


def _may_run(armed: Armed) -> bool:
    if armed.consent and armed.consent.has_lapsed:
        armed.consent.tell_of_skipping()
    return not armed.consent or armed.consent.is_given
