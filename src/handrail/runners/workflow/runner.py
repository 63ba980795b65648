"""Drives a task with a workflow: one request, and then each of its proposals through the gate."""

import asyncio
import hashlib
import uuid
from collections.abc import Callable

from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.agent.limits import Limits
from handrail.context.variables import taken_apart
from handrail.gate.checkpoints import Checkpoints
from handrail.gate.gate import Gate
from handrail.models.estimate import BYTES_A_TOKEN
from handrail.protocol.items import CompactionItem, Proposal
from handrail.protocol.log import Said, Spent
from handrail.protocol.messages import Text, Usage, UserMessage
from handrail.runners.runner import Runner, Work
from handrail.runners.workflow.answer import as_markdown, record
from handrail.runners.workflow.gating import ProposalApprovals
from handrail.runners.workflow.loose import Fields
from handrail.runners.workflow.memory import Memory, about
from handrail.runners.workflow.progress import Progress
from handrail.runners.workflow.reply import parse_reply
from handrail.runners.workflow.request import Execution
from handrail.runners.workflow.target import Workflow
from handrail.tools.base import Bench

_GO_ON = "Go on with the task."
_MEMORY = "Memory for the workflow"


class WorkflowRunner(Runner):
    """A pause leaves the proposals open, and a resume asks about them afresh."""

    def __init__(
        self,
        workflow: Workflow,
        gate: Gate,
        approvals: ProposalApprovals,
        around: Callable[[Work], Work],
        limits: Limits,
        bench: Bench,
        journal: Journal,
        checkpoints: Checkpoints,
    ) -> None:
        super().__init__(around(self._converse), limits, bench, journal, checkpoints)
        self._workflow, self._gate, self._approvals = workflow, gate, approvals

    async def _converse(self) -> None:
        if not self._journal.open_calls:
            await self._consult(self._message())
        while self._journal.open_calls:
            self._limits.check()
            await self._propose()

    def _message(self) -> Fields:
        journal = self._journal
        if not (memory := Memory(journal, self._bench)).prompt:  # resumed after a stop
            journal.write(Said(UserMessage([Text(_GO_ON)])))
            memory = Memory(journal, self._bench)
        (system_prompt, variables), past = taken_apart(memory.context), memory.variables()
        self._show_memory(past["compactedMemory"], memory.characters_said)
        place = hashlib.sha256(journal.root.encode()).hexdigest()[:12]
        return {
            "session_id": f"vscode:{place}:{uuid.uuid5(uuid.NAMESPACE_URL, place + journal.chat)}",
            "system_prompt": system_prompt,
            "user_prompt": memory.prompt,
            "variables": variables | past,
        }

    def _show_memory(self, text: str, characters_said: int) -> None:
        """In one item, which is kept up to date: a long chat compacts with every message."""
        journal = self._journal
        journal.feed.change(is_compacted=bool(text))
        if text:
            items = journal.store.newest_items(journal.chat)
            item = next((each for each in items if isinstance(each, CompactionItem)), None)
            if not (item and item.title == _MEMORY):
                item = CompactionItem(journal.feed.new_id(), journal.task, _MEMORY, 0, 0)
            before, after = characters_said // BYTES_A_TOKEN, len(text) // BYTES_A_TOKEN
            journal.write(
                items=[replace(item, tokens_before=before, tokens_after=after, text=text)]
            )

    async def _consult(self, message: Fields) -> None:
        journal, workflow, mask = self._journal, self._workflow, self._bench.redactor.mask
        execution = Execution(workflow, self._bench.settings.workflow, mask)
        journal.write(Spent(Usage(), None))  # the server does not say what a run costs
        progress = Progress(journal, workflow.name, mask)
        try:
            output = await execution.run(message, progress.take)
        except BaseException as error:
            progress.end("stopped" if isinstance(error, asyncio.CancelledError) else "failed")
            progress.answer_item("")
            raise
        progress.end("done")
        reply = parse_reply(output)
        text = workflow.endpoint.masked(as_markdown(reply))
        record(journal, reply, text, progress.answer_item(text), workflow.label)
        if execution.warning:
            journal.notice(execution.warning, "warning")

    async def _propose(self) -> None:
        call = self._journal.open_calls[0]
        told = about(call)
        name = self._workflow.name
        self._approvals.proposal = Proposal(name, told.kind, told.words, told.number, told.total)
        answered = await self._gate.answer(call)
        item, said = answered.item, answered.entry.result.text
        if item.status == "failed" and not item.text and said != item.summary:
            item = replace(item, text=said)  # a summary is one line, and the fix may come after it
        self._journal.write(answered.entry, items=[item], blobs=answered.blobs)
