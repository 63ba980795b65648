"""What a workflow is told of the chat so far. It follows from the log alone, with no model."""

from collections import deque
from datetime import UTC, datetime
from typing import Literal

import msgspec
from msgspec import Struct

from handrail.agent.journal import Journal
from handrail.protocol.items import PromptItem, ToolItem
from handrail.protocol.log import Began, Entry, JobExited, MemoryReset, Reverted, Said, Settled
from handrail.protocol.messages import AssistantMessage, Text, ToolCall, UserMessage
from handrail.protocol.moments import iso_time
from handrail.runners.workflow.loose import Fields, cut, line
from handrail.tools.base import Bench
from handrail.tools.job import state

MEMORY_CHARACTERS = 20_000
_TURN_CHARACTERS = 4000
_LINE_CHARACTERS = 900
_OUTPUT_CHARACTERS = 4000
_MESSAGE_CHARACTERS = 1000
_RESULTS = 20
_OVERFLOW = "[older compacted memory truncated]"
_STATUSES = {"done": "applied", "declined": "rejected", "not_run": "pending"}


class Remarks(Struct, frozen=True):
    """Kept with a reply's text."""

    at: str = ""
    memory: str = ""
    codes: list[Fields] = []
    attachments: list[Fields] = []


class About(Struct, frozen=True):
    """Kept with a proposal's call."""

    id: str
    kind: Literal["patch", "command"]
    title: str
    words: str  # the workflow's own title and description, for the user
    at: str
    number: int
    total: int


class _Turn(Struct, frozen=True):
    id: str
    role: str
    text: str
    remarks: Remarks


def now(seconds: float | None = None) -> str:
    moment = datetime.now(UTC) if seconds is None else datetime.fromtimestamp(seconds, UTC)
    return iso_time(moment)


def about(call: ToolCall) -> About:
    return msgspec.convert(call.echo, About)


class Memory:
    def __init__(self, journal: Journal, bench: Bench) -> None:
        self.prompt = ""  # the user's latest words, unless they have been answered
        self.context = ""  # what went with the latest message
        self.characters_said = 0  # of all that the memory stands for
        self._journal, self._bench, self._mask = journal, bench, bench.redactor.mask
        self._recent: deque[_Turn] = deque()
        self._notes: list[str] = []
        self._through: _Turn | None = None
        self._calls: deque[tuple[ToolCall, bool]] = deque()  # unanswered, and whether hidden
        self._outcomes: deque[tuple[ToolCall, Settled]] = deque(maxlen=_RESULTS)
        self._exit_codes: dict[str, int] = {}  # by job
        self._is_hidden, self._position = False, 0
        for entry in journal.store.entries(journal.chat):
            self._position += 1
            self._apply(entry)

    def variables(self) -> Fields:
        turns, memory, through = [*map(self._told, self._recent)], self._memory(), self._through
        return {
            "sessionMemory": {
                "compactedMemory": memory,
                "compactedThroughMessageId": through.id if through else "",
                "compactedThroughCreatedAt": through.remarks.at if through else "",
                "updatedAt": self._recent[-1].remarks.at if memory else "",
                "recentTurnCount": self._bench.settings.compaction.recent_turns,
                "recentTurns": turns,
            },
            "compactedMemory": memory,
            "actionResults": [self._result(*outcome) for outcome in self._outcomes],
            "conversationTail": turns,
            "recentTurns": turns,
        }

    def _apply(self, entry: Entry) -> None:
        match entry:
            case Began(task):
                self._is_hidden = task in self._journal.hidden
            case Said(AssistantMessage() as message):
                self._calls.extend((call, self._is_hidden) for call in message.calls)
                if not self._is_hidden:
                    self._hear(message)
            case Said(UserMessage() as message) if not self._is_hidden:
                self._say(message, entry)
            case Settled():
                call, is_hidden = self._calls.popleft()
                if not is_hidden:
                    self._outcomes.append((call, entry))
            case JobExited(job, exit_code):
                self._exit_codes[job] = exit_code
            case Reverted(note=note) if note:
                self._add("system", note, Remarks())
            case MemoryReset():
                self._notes, self.characters_said = [], 0

    def _say(self, message: UserMessage, entry: Said) -> None:
        """A message of the user's is its context and then their words. A hook's has no context."""
        self.prompt = "".join(part.text for part in message.parts if isinstance(part, Text))
        item = self._journal.store.item(self._journal.chat, entry.evidence)
        if isinstance(item, PromptItem):
            self.context, self.prompt = self.prompt.removesuffix(entry.request), entry.request
        self.prompt = self.prompt.strip() or "See what I have attached."
        self._add(
            "user", self.prompt, Remarks(now(item.at) if isinstance(item, PromptItem) else "")
        )

    def _hear(self, message: AssistantMessage) -> None:
        remarks, self.prompt = msgspec.convert(message.parts[0].echo, Remarks), ""
        proposed = "; ".join(about(call).title for call in message.calls)
        self._add("assistant", message.text or (proposed and f"Proposed: {proposed}"), remarks)
        if remarks.memory and not any(remarks.memory in note for note in self._notes):
            self._note(f"- context update: {remarks.memory}")

    def _add(self, role: str, text: str, remarks: Remarks) -> None:
        self._recent.append(_Turn(f"m{self._position}", role, text, remarks))
        if len(self._recent) > self._bench.settings.compaction.recent_turns:
            self._through = old = self._recent.popleft()
            start = old.text[:_TURN_CHARACTERS]  # the user's words were masked as they were stored
            self._note(f"- {old.role}: {line(start, _LINE_CHARACTERS)}", len(old.text))

    def _note(self, text: str, stands_for: int = 0) -> None:
        self._notes.append(text)
        self.characters_said += max(stands_for, len(text))
        while sum(len(note) + 1 for note in self._notes) > MEMORY_CHARACTERS:
            self._notes[:2] = [_OVERFLOW]

    def _memory(self) -> str:
        return self._mask("\n".join(self._notes))

    def _told(self, turn: _Turn) -> Fields:
        return {
            "id": turn.id,
            "role": turn.role,
            "text": cut(self._mask(turn.text), _TURN_CHARACTERS),
            "createdAt": turn.remarks.at,
            "codes": turn.remarks.codes,
            "attachments": turn.remarks.attachments,
        }

    def _result(self, call: ToolCall, outcome: Settled) -> Fields:
        proposal, item = about(call), self._journal.store.item(self._journal.chat, outcome.evidence)
        if not isinstance(item, ToolItem):
            item = ToolItem(0, "", "other", "", "not_run")
        status = _STATUSES.get(item.status, "failed")
        words = {"rejected": "It was not approved.", "pending": "It has not been decided."}
        message, details = words.get(status, outcome.result.text), dict[str, object]()
        if outcome.changes:
            shown = (c.shown for c in outcome.changes if not self._bench.privacy.objection(c.path))
            details["files"] = [self._mask(name) for name in shown][:100]
        if proposal.kind == "command" and outcome.took_effect and item.status != "unknown":
            message, code, output = item.summary, outcome.exit_code, item.text
            if job := self._bench.jobs.get(outcome.job or ""):
                message, code, output = state(job), job.exit_code, job.text()
                status = "running" if job.running else "applied" if code == 0 else "failed"
            elif outcome.job and code is None:  # it is forgotten, or was an earlier engine's
                code = self._exit_codes.get(outcome.job)
                message = (
                    "It has ended, with no known exit code." if code is None else f"exit {code}"
                )
                status = "applied" if code == 0 else "failed"
            details |= {"exitCode": code, "output": self._mask(output)[-_OUTPUT_CHARACTERS:]}
        return {
            "id": call.id,
            "actionId": proposal.id,
            "type": proposal.kind,
            "title": self._mask(proposal.title),
            "status": status,
            "message": cut(self._mask(message), _MESSAGE_CHARACTERS),
            "createdAt": proposal.at,
            **({"details": details} if details else {}),
        }
