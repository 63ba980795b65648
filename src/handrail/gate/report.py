"""What one call comes to, for the model and for the user. All of it is redacted here."""

import re

from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.agent.loop import Answered
from handrail.host.baseline.findings import Findings
from handrail.host.text import displayable
from handrail.policy.redaction import Redactor
from handrail.protocol.effects import Effect, ReadPath, WriteFile, WriteFiles, writes_of
from handrail.protocol.items import CallStatus, Ruling, ToolItem
from handrail.protocol.log import Settled
from handrail.protocol.messages import ToolCall, ToolResult
from handrail.tools.base import Outcome

MAX_LINE_CHARACTERS = 200
MAX_SHOWN_DIFF = 100_000  # an approval shows its diff whole
_CHECK = re.compile(  # only for grouping on screen
    r"\b(\w*(test|lint|check|build)s?|jest|mocha|rspec|tox|nox|mypy|pyright|ruff|tsc|clippy|vet|make)"
    r"(?![\w/-]|\.(?!sh)\w)"
)


class Report:
    def __init__(self, call: ToolCall, journal: Journal, redactor: Redactor) -> None:
        self._call, self._feed, self._redactor = call, journal.feed, redactor
        self.item = ToolItem(
            journal.feed.new_id(), journal.task, "other", _line(call.name), "running"
        )
        self._effect: Effect | None = None
        self._outcome = Outcome("")
        self._was_executed = False
        self.loaded: tuple[str, ...] = ()

    def open(self, title: str) -> None:
        self.item.title = _line(self._redactor.mask(title))
        self.item.is_check = self.item.kind == "run" and bool(_CHECK.search(self.item.title))
        self._feed.open(self.item)

    def ruled(self, ruling: Ruling) -> None:
        """Of a call's several effects the last counts, but an approval is not forgotten."""
        earlier = self.item.ruling
        if not (earlier and earlier.verdict == "approved" and ruling.verdict == "allowed"):
            # Only a rule or a hook, which is quoted, can hold a secret.
            is_quoting = "`" in ruling.basis
            basis = _line(self._redactor.mask(ruling.basis)) if is_quoting else ruling.basis
            self.item.ruling = Ruling(ruling.verdict, basis)

    def admitted(self, effect: Effect, diff: str) -> None:
        self._effect = effect
        if isinstance(effect, ReadPath | WriteFile):
            self.item.path = self._redactor.mask(displayable(effect.place.path))
        elif isinstance(effect, WriteFiles) and len(effect.writes) > 1:
            self.item.path = ""  # its diff names each
        if diff:
            self.item.diff = _bounded(self._redactor.mask_key_material(diff))

    def progress(self, text: str) -> None:
        self._feed.extend(self.item.id, self._redactor.mask_key_material(text))

    def finish(self, outcome: Outcome) -> None:
        self._outcome, self._was_executed = outcome, True
        self.item = replace(self.item, status="failed" if outcome.failed else "done")

    def refuse(self, status: CallStatus, text: str) -> None:
        summary = self._redactor.mask(text.partition("\n")[0].removeprefix("Denied. "))
        # Declining is the user's choice, not an error that the model should try to overcome.
        self._outcome = Outcome(text, _line(displayable(summary)), failed=status != "declined")
        self.item = replace(self.item, status=status)

    def answered(self, found: Findings) -> Answered:
        call, outcome, effect = self._call, self._outcome, self._effect
        text = self._redactor.mask(displayable(outcome.text))
        written = writes_of(effect) if self._was_executed and not outcome.failed else ()
        entry = Settled(
            ToolResult(call.id, call.name, text, outcome.failed, outcome.images),
            took_effect=self._was_executed,
            exit_code=outcome.exit_code,
            job=outcome.job,
            unsaved=outcome.unsaved,
            seen=outcome.seen,
            changes=tuple(write.change for write in written) or tuple(found.changes),
            made_folders=tuple(found.made_folders),
            lost_folders=tuple(found.lost_folders),
            not_covered=tuple(found.not_covered),
            also_changed=(*outcome.also_changed, *found.also_changed),
            evidence=self.item.id,
            label=f"{self.item.title}: {outcome.summary or self.item.status}",
            blobs=tuple(outcome.blobs),
            request=outcome.request,
            standing=outcome.standing,
            check=outcome.check,
            loaded=(*self.loaded, *outcome.loaded),
        )
        diff = self.item.diff if written else ""
        item = replace(self.item, summary=outcome.summary, text=outcome.output, diff=diff)
        item.screenshots = outcome.screenshots
        return Answered(entry, item, outcome.blobs | found.blobs)


def _line(text: str) -> str:
    line = text.strip()[:MAX_LINE_CHARACTERS].replace("\n", " ↵ ")
    return line + "…" * (len(text.strip()) > MAX_LINE_CHARACTERS)


def _bounded(diff: str) -> str:
    if len(diff) <= MAX_SHOWN_DIFF:
        return diff
    return diff[: diff.rfind("\n", 0, MAX_SHOWN_DIFF) + 1] + "\\ The rest is not shown\n"
