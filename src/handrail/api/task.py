"""One task: its events, its result, and the ways to answer and control it."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Unpack

from msgspec.structs import replace

from handrail.api.events import Event, Follower
from handrail.api.history import read_chat
from handrail.api.link import Inbox, Link
from handrail.api.options import Options, Path, Terms, attachments
from handrail.protocol.changes import FileTexts
from handrail.protocol.errors import ConflictError, HandrailError
from handrail.protocol.events import Gap
from handrail.protocol.items import ApprovalItem, QuestionItem, ResultItem
from handrail.protocol.methods.base import Empty
from handrail.protocol.methods.chats import OpenChat, Snapshot
from handrail.protocol.methods.context import Attachment
from handrail.protocol.methods.tasks import (
    HOSTED,
    WORKFLOW,
    AnswerApproval,
    AnswerQuestion,
    ControlTask,
    ReadApproval,
    StartTask,
    TaskReceipt,
)
from handrail.rpc.agents import means_local_agent
from handrail.rpc.client import new_command_id

NO_ANSWER = "No answer. Take the safest choice, and say so in your summary."
_ENDED = "The task has ended. Start another in its chat."


class Task:
    """Iterate over it for its events, from one thread. Any thread may answer and control it."""

    def __init__(self, link: Link, request: StartTask, options: Options) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            known = ", ".join(sorted(Options.__optional_keys__))
            raise TypeError(f"There is no option {min(unknown)!r}. The options are: {known}.")
        self.chat = request.chat or str(request.new_chat)
        self._link, self._options = link, options
        self._folders = request.folders
        self._inbox = Inbox(self.chat)
        self._ready: deque[Event] = deque()
        self._result: ResultItem | None = None
        link.inboxes.add(self._inbox)  # its first events come before the receipt
        try:
            self.id = link.call("task/start", self._with_terms(request), TaskReceipt).task
        except BaseException:
            link.inboxes.discard(self._inbox)
            raise
        self._follower = Follower(self.id)

    def __iter__(self) -> Iterator[Event]:
        return self.events()

    def events(self, timeout: float | None = None) -> Iterator[Event]:
        """Those not yet read, the result last. A TimeoutError loses nothing and stops nothing."""
        deadline = None if timeout is None else time.monotonic() + timeout
        while self._result is None:
            while not self._ready:
                self._receive(None if deadline is None else deadline - time.monotonic())
            match event := self._ready.popleft():
                case ResultItem():
                    self._result = event
                    self._link.inboxes.discard(self._inbox)
                case ApprovalItem(state="open"):
                    self._decide(event)
                case QuestionItem(state="open"):
                    self._reply(event)
            yield event

    def result(self, timeout: float | None = None) -> ResultItem:
        """Waits for the end. A task that fails, pauses or is stopped has a result too."""
        deque(self.events(timeout), maxlen=0)
        assert self._result
        return self._result

    def approve(self, approval: ApprovalItem, always: bool = False) -> None:
        """With `always`, `approval.rule` is saved in the user's settings."""
        self._give(approval, True, always)

    def decline(self, approval: ApprovalItem) -> None:
        self._give(approval, False)

    def texts(self, approval: ApprovalItem, path: str | None = None) -> FileTexts:
        """The whole file before and after the edit that an open approval is for.

        Of a workflow's patch, `path` picks one of `approval.proposal.files`.
        """
        request = ReadApproval(chat=self.chat, id=approval.id, path=path)
        return self._link.call("approval/texts", request, FileTexts)

    def answer(self, question: QuestionItem, text: str | None) -> None:
        answer = AnswerQuestion(
            command_id=new_command_id(), chat=self.chat, id=question.id, answer=text or NO_ANSWER
        )
        self._link.call("question/answer", answer, Empty)

    def steer(self, text: str, attach: Sequence[Path | Attachment] = ()) -> None:
        """The model gets this at its next step."""
        now = self._link.call("chat/open", OpenChat(chat=self.chat, limit=1), Snapshot)
        if self._result or not now.running:
            raise ConflictError(_ENDED)
        request = self._with_terms(self._request(prompt=text, follow_up="steer"))
        request.attachments = attachments(attach, self._folders[0])
        # If the task ends just now, the engine makes a task of this. That one must do nothing.
        request.access, request.approve_plan = "read-only", False
        if self._link.call("task/start", request, TaskReceipt).follow_up is None:
            self._control("task/stop")
            raise ConflictError(_ENDED)

    def pause(self) -> None:
        """An effect in flight runs to its end first."""
        with suppress(ConflictError):  # it has ended by itself
            self._control("task/pause")

    def stop(self) -> None:
        """Also ends its commands."""
        self._control("task/stop")

    def resume(self, **changes: Unpack[Options]) -> "Task":
        """A new task that goes on with this one's work, once that has paused or stopped."""
        options = self._options | Options(approve_plan=False)
        if options.get("access") == "full":  # it covers one task
            options["access"] = "ask"
        return Task(self._link, self._request(resume=True), options | changes)

    def _receive(self, timeout: float | None) -> None:
        event = self._inbox.get(timeout)
        if not isinstance(event, Gap):
            self._ready += self._follower.take(event)
            return
        try:  # where the engine was lost, this starts the next, which says how the task ended
            self._ready += self._follower.catch_up(read_chat(self._link, self.chat, self.id))
        except HandrailError:
            self._inbox.put(event)
            raise

    def _decide(self, approval: ApprovalItem) -> None:
        handler, verdict = self._options.get("on_approval"), None
        if handler or not self._options.get("interactive"):
            try:
                verdict = handler(approval) if handler else None
            finally:
                with suppress(ConflictError):  # it has closed meanwhile
                    always = verdict == "always"
                    self._give(approval, verdict is True or always, always and bool(approval.rule))

    def _reply(self, question: QuestionItem) -> None:
        handler, text = self._options.get("on_question"), None
        if handler or not self._options.get("interactive"):
            try:
                text = handler(question) if handler else None
            finally:
                with suppress(ConflictError):
                    self.answer(question, text)

    def _give(self, approval: ApprovalItem, approve: bool, always: bool = False) -> None:
        answer = AnswerApproval(
            command_id=new_command_id(),
            chat=self.chat,
            id=approval.id,
            digest=approval.digest,
            approve=approve,
            always=always,
        )
        self._link.call("approval/answer", answer, Empty)

    def _control(self, method: str) -> None:
        if self._result is None:  # or it would reach the chat's next task
            self._link.call(method, ControlTask(command_id=new_command_id(), chat=self.chat), Empty)

    def _request(self, **fields: Any) -> StartTask:
        return StartTask(
            command_id=new_command_id(), chat=self.chat, folders=self._folders, **fields
        )

    def _with_terms(self, request: StartTask) -> StartTask:
        terms = {k: v for k, v in self._options.items() if k in Terms.__annotations__}
        request = replace(request, **terms)
        if (model := request.model or "").startswith((HOSTED, WORKFLOW)):
            request.agent = model.removeprefix(HOSTED)
        elif means_local_agent(terms):
            request.agent = ""
        request.can_approve = any(v for k, v in self._options.items() if k not in terms)
        if request.access == "full":  # the program wrote it out: that is the confirmation
            request.confirmed_root = self._link.root
        return request
