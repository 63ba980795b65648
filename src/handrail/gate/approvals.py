"""Puts one effect or question at a time to the task's controller, also for its subagents."""

import asyncio
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.gate.wording import question
from handrail.host.files import digest
from handrail.host.text import for_display
from handrail.policy.decide import Decision
from handrail.policy.redaction import Redactor
from handrail.protocol.changes import FileTexts
from handrail.protocol.effects import RunCommand, UseService, writes_of
from handrail.protocol.errors import ConflictError, UsageError
from handrail.protocol.items import ApprovalItem, QuestionItem
from handrail.protocol.methods.tasks import AnswerApproval, AnswerQuestion
from handrail.tools.base import Plan


class Approvals:
    def __init__(self, journal: Journal, redactor: Redactor, someone_can_answer: bool) -> None:
        self.someone_can_answer = someone_can_answer
        self._journal, self._redactor = journal, redactor
        self.on_change: Callable[[], None] = lambda: None
        self._plan: Plan | None = None
        self._turn = asyncio.Lock()
        self.open: ApprovalItem | QuestionItem | None = None
        self._answer: asyncio.Future[str | None] = asyncio.Future()

    async def ask(self, plan: Plan, decision: Decision, asker: str) -> str:
        """Gives "yes", "always" or "no". Cancelling this voids the approval."""
        async with self._turn:
            if not self.someone_can_answer:
                return "no"
            item, answer, self._plan = self._item(plan, decision, asker), None, plan
            try:
                answer = await self._put(item)
                return answer or "no"
            finally:
                self._close(item, {None: "void", "no": "declined"}.get(answer, "approved"))

    async def ask_question(self, text: str, choices: list[str]) -> str | None:
        async with self._turn:
            journal, answer = self._journal, None
            item = QuestionItem(journal.feed.new_id(), journal.task, text, choices, "open")
            try:
                answer = await self._put(item) if self.someone_can_answer else None
                return answer
            finally:
                state = "answered" if answer else "void"
                journal.write(items=[replace(item, state=state, answer=answer or "")])

    def texts(self, item_id: int, path: str | None) -> FileTexts:
        plan = self._plan
        if not (self.open and self.open.id == item_id and plan):
            raise ConflictError("This approval is no longer open.")
        changes = (w.change for w in writes_of(plan.effect) if path in (None, w.place.shown))
        if (change := next(changes, None)) is None:
            raise UsageError(f"This approval is not for an edit{' of that file' * bool(path)}.")
        sides = (plan.blobs[v.digest] if v else None for v in (change.before, change.after))
        return FileTexts(change.path, *map(for_display, sides))

    def answer(self, given: AnswerApproval) -> None:
        item = self.open
        if not isinstance(item, ApprovalItem) or item.id != given.id or self._answer.done():
            raise ConflictError("This approval is no longer open. Nothing was done.")
        if given.digest != item.digest:
            raise ConflictError("The answer is for something other than what is being asked.")
        if given.always and not item.rule:
            raise ConflictError("This cannot be saved as a rule. Approve it once, or decline.")
        self._answer.set_result("no" if not given.approve else "always" if given.always else "yes")

    def answer_question(self, given: AnswerQuestion) -> None:
        if (
            not isinstance(self.open, QuestionItem)
            or self.open.id != given.id
            or self._answer.done()
        ):
            raise ConflictError("This question is no longer open. Send the answer as a message.")
        self._answer.set_result(self._redactor.mask(given.answer))

    def abandon(self) -> None:
        """The task goes on with nobody to ask."""
        self.someone_can_answer = False
        if self.open and not self._answer.done():
            self._answer.set_result(None)

    def _close(self, item: ApprovalItem, state: str) -> None:
        mask, proposal = self._redactor.mask_key_material, item.proposal
        if proposal:
            files = tuple(replace(file, diff=mask(file.diff)) for file in proposal.files)
            proposal = replace(proposal, files=files)
        closed = replace(item, state=state, diff=mask(item.diff), proposal=proposal)
        self._journal.write(items=[closed])

    async def _put(self, item: ApprovalItem | QuestionItem) -> str | None:
        self._journal.write(items=[item])
        self.open, self._answer = item, asyncio.get_running_loop().create_future()
        self.on_change()
        try:
            return await self._answer
        finally:
            self.open = self._plan = None
            self.on_change()

    def _item(self, plan: Plan, decision: Decision, asker: str) -> ApprovalItem:
        """Nothing is masked while the question is open: a mask could hide what is approved."""
        effect = plan.effect
        item = ApprovalItem(
            self._journal.feed.new_id(),
            self._journal.task,
            asker + question(effect),
            digest(msgspec.json.encode([effect, decision])),
            "open",
            decision.reason,
            diff=plan.diff,
            rule=decision.rule,
        )
        if isinstance(effect, RunCommand):
            item.command, item.program = effect.command, effect.argv[0]
        elif isinstance(effect, UseService):
            item.command = effect.detail
        return item
