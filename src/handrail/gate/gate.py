"""Prepare, decide, approve, record the intent, execute: every call takes this way."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from handrail import installation
from handrail.agent.journal import Journal
from handrail.agent.limits import Paused
from handrail.agent.loop import Answered
from handrail.gate.aftercare import SLOW_CALL_SECONDS, SLOW_REPLY_SECONDS, importing_after
from handrail.gate.checkpoints import Checkpoints
from handrail.gate.conflicts import check_unclaimed
from handrail.gate.containment import Containment
from handrail.gate.generated import plan_image
from handrail.gate.guide import Guide
from handrail.gate.judge import Judge, RefusedError
from handrail.gate.report import Report
from handrail.policy.faults import log_fault
from handrail.policy.redaction import Redactor
from handrail.protocol.effects import Effect, RunCommand, UseJob, UseService, WriteFile, WriteFiles
from handrail.protocol.errors import HandrailError
from handrail.protocol.log import Intended
from handrail.protocol.messages import ToolCall
from handrail.store.faults import StoreError
from handrail.tools.base import AnyTool, Bench, Desk, Outcome, Permit, Plan
from handrail.tools.catalog import Toolbox

if TYPE_CHECKING:
    from handrail.gate.hooks.calls import CallHooks
    from handrail.policy.exclusions.quotes import ExcludedLines


class Gate:
    def __init__(
        self,
        bench: Bench,
        journal: Journal,
        judge: Judge,
        containment: Containment,
        checkpoints: Checkpoints,
        tools: Toolbox,
        desk: Desk,
        guide: Guide,
        hooks: "CallHooks | None",
    ) -> None:
        self._guide, self._hooks = guide, hooks
        self._tools, self._desk = tools, desk
        self._bench, self._journal, self._judge = bench, journal, judge
        self._containment, self._checkpoints = containment, checkpoints

    async def ready(self) -> None:
        await self._tools.ready()

    def only_reads(self, call: ToolCall) -> bool:
        tool = self._tools.find(call.name)
        has_hooks = self._hooks and self._hooks.concern(call)
        return tool is not None and tool.only_reads and not has_hooks

    @contextmanager
    def idle_time(self) -> Iterator[None]:
        with self._checkpoints.idle_time(), importing_after(SLOW_REPLY_SECONDS):
            yield

    async def answer(self, call: ToolCall) -> Answered:
        with importing_after(SLOW_CALL_SECONDS):
            answered = await self._answer(call)
            return await self._hooks.after(call, answered) if self._hooks else answered

    async def _answer(self, call: ToolCall) -> Answered:
        report = Report(call, self._journal, self._bench.redactor)
        with failures_told(report, self._bench.redactor):
            step: Plan | Outcome = self._prepare(call, report)
            if self._hooks and isinstance(step, Plan):
                await self._hooks.before(call, step.effect, self._judge.verdict(step.effect))
            while isinstance(step, Plan):
                if self._hooks and isinstance(step.effect, WriteFiles):
                    await self._hooks.before_patch(step.effect, self._judge.verdict(step.effect))
                step = await self._carry_out(step, report)
            report.finish(step)
        try:
            return self._guide.added_to(report.answered(await self._checkpoints.end()))
        except asyncio.CancelledError:  # the call itself is over, so its outcome is known
            answered = report.answered(await self._checkpoints.end())
            self._journal.write(answered.entry, items=[answered.item], blobs=answered.blobs)
            raise

    def _prepare(self, call: ToolCall, report: Report) -> Plan:
        self._bench.privacy.refresh()
        if call.image:
            report.item.kind = "edit"
            report.open("Save a generated image")
            return plan_image(call.image, self._bench)
        tool = self._tools.find(call.name)
        if tool is None:
            names = ", ".join(spec.name for spec in self._tools.specs())
            raise HandrailError(f"There is no such tool. Use one of: {names}.")
        report.loaded = self._tools.not_yet_offered([tool.name])
        return prepared(tool, call, report, self._bench)

    async def _carry_out(self, plan: Plan, report: Report) -> Plan | Outcome:
        effect = with_line_counts(plan)
        check_unclaimed(effect, self._journal)
        await self._guide.look(effect, report.item.id)
        decision = await self._judge.admit(plan, report.ruled)
        installation.check()  # an effect may need code to end that can no longer be imported
        excluded = None if decision.confined else await self._excluded_lines(effect)
        check_unclaimed(effect, self._journal)
        report.admitted(effect, plan.diff)
        self._bench.coverage.note_written(effect)
        if isinstance(effect, RunCommand) or effect == UseJob(waits=True):
            await self._checkpoints.begin(effect.command if isinstance(effect, RunCommand) else "")
        has_effects = isinstance(effect, WriteFile | WriteFiles | RunCommand)
        if isinstance(effect, UseService) and effect.reaches_files:
            has_effects = True
            await self._checkpoints.begin(effect.detail)
        if isinstance(effect, WriteFile | WriteFiles | RunCommand) or (
            isinstance(effect, UseService) and effect.changes
        ):
            intent, aside = Intended(effect, report.item), plan.while_flushing
            self._journal.write(intent, blobs=plan.blobs, flush=True, before_commit=aside)
        confine = self._containment.confine if decision.confined else None
        was_approved, verdict = decision.verdict == "ask", self._judge.verdict
        permit = Permit(report.progress, confine, self._desk, was_approved, verdict, excluded)
        with self._containment.approved() if has_effects and not permit.confine else nullcontext():
            return await plan.execute(permit)

    async def _excluded_lines(self, effect: Effect) -> "ExcludedLines | None":
        """For an effect outside the sandbox that runs a program, which could print them."""
        if isinstance(effect, UseService) and effect.kind in ("mcp", "editor"):
            return await self._containment.excluded_lines()
        if not isinstance(effect, RunCommand):
            return None
        from handrail.gate.excluded_texts import named_by, named_texts

        lines = await self._containment.excluded_lines()
        if named := named_by(effect, self._bench.privacy):
            await asyncio.to_thread(lambda: lines.add(named_texts(named)))
        return lines


def prepared(tool: AnyTool, call: ToolCall, report: Report, bench: Bench) -> Plan:
    report.item.kind, report.item.is_watched = tool.kind, tool.is_watched
    if call.problem:
        raise HandrailError(call.problem)
    try:
        arguments = msgspec.json.decode(call.arguments, type=tool.arguments, strict=False)
    except msgspec.DecodeError as error:
        names = ", ".join(
            tool.schema["properties"] if tool.schema else tool.arguments.__struct_fields__
        )
        raise HandrailError(f"Not run: {error}. {tool.name} takes: {names}.") from None
    report.open(tool.title(arguments))
    return tool.prepare(arguments, bench)


@contextmanager
def failures_told(report: Report, redactor: Redactor) -> Iterator[None]:
    try:
        yield
    except (StoreError, Paused, installation.ReplacedError):
        raise
    except RefusedError as refusal:
        report.ruled(refusal.ruling)
        report.refuse(refusal.status, str(refusal))
    except HandrailError as error:
        report.refuse("failed", str(error))
    except OSError as error:
        report.refuse("failed", f"It failed: {error.strerror or error}.")
    except Exception as error:  # a fault in one tool should cost one call, not the task
        log_fault(redactor)
        report.refuse("failed", f"Handrail failed on this call: {error!r}")


def with_line_counts(plan: Plan) -> Effect:
    if not isinstance(plan.effect, WriteFile):
        return plan.effect
    added, removed = plan.diff.count("\n+"), plan.diff.count("\n-")
    return replace(plan.effect, change=replace(plan.effect.change, added=added, removed=removed))
