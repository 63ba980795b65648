"""The running tasks of a workspace, at most one to a chat."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from handrail import installation
from handrail.agent.journal import Journal
from handrail.engine.briefings import Briefings
from handrail.engine.connection import Connection
from handrail.engine.follow_ups import FollowUps
from handrail.engine.running import RunningTask
from handrail.engine.starting import Starter
from handrail.engine.workspace import Workspace
from handrail.protocol.errors import ConflictError, HandrailError, UsageError
from handrail.protocol.items import TaskStatus
from handrail.protocol.methods.tasks import StartTask, TaskReceipt


class Tasks:
    def __init__(self, workspace: Workspace, on_change: Callable[[str], None]) -> None:
        self.running: dict[str, RunningTask] = {}  # by chat
        self.briefings = Briefings(workspace)
        self.follow_ups = FollowUps(workspace, self.briefings)
        self._starter = Starter(
            workspace, self.briefings, self.follow_ups, self._free_chat, self._launch
        )
        self._reserved: set[str] = set()
        self._between: dict[str, TaskStatus | None] = {}  # queued tasks being started; any stop
        self._workspace, self._on_change = workspace, on_change

    @property
    def are_at_work(self) -> bool:
        """They, or the jobs that they left running."""
        return bool(self.running) or any(job.running for job in self._workspace.jobs.listed())

    def check_root(self) -> None:
        if not self.running:  # on an overlay file system, a task's first write changes its mark
            self._workspace.check_root()

    async def start(self, request: StartTask, client: Connection) -> TaskReceipt:
        installation.check()
        _check(request)
        if not (request.chat or request.continue_latest):
            return await self._starter.start(request, client, None)
        chat = self._workspace.chat_or_latest(request.chat)
        if request.follow_up and chat in self.running:
            task, store = self.controlled_by(chat, client), self._workspace.store
            with store.transaction():
                receipt = TaskReceipt(chat, task.journal.task, self.follow_ups.add(chat, request))
                store.receipts.put(request, receipt)
            return receipt
        return await self._starter.start(request, client, chat)

    async def start_follow_up(
        self, chat: str, number: int, client: Connection, can_approve: bool, detach: bool = False
    ) -> TaskReceipt:
        """Who can answer now counts, not who could when it was queued."""
        request = replace(self.follow_ups.get(chat, number), can_approve=can_approve, detach=detach)
        return await self._starter.start(request, client, chat, number)

    def running_in(self, chat: str) -> RunningTask:
        if chat not in self.running:
            raise ConflictError("No task is running in this chat. Nothing was done.")
        return self.running[chat]

    def controlled_by(self, chat: str, client: Connection) -> RunningTask:
        task = self.running_in(chat)
        if task.controller not in (client, None):
            raise ConflictError(
                f"Another client controls this chat: {task.client.identity.name}. Use that one, "
                "or take control first."
            )
        return task

    def interrupt(self, chat: str, client: Connection, status: TaskStatus) -> None:
        if chat in self._between and chat not in self.running:
            self._between[chat] = status
        elif status == "paused":
            self.controlled_by(chat, client).pause("Paused by the user.")
        elif chat in self.running:  # it may have just ended by itself
            self.controlled_by(chat, client).runner.stop("Stopped by the user.")

    def release(self, client: Connection) -> None:
        for chat, task in self.running.items():
            if task.client is client:
                task.lose_controller()
                self._on_change(chat)

    async def stop_all(self, reason: str, status: TaskStatus = "cancelled") -> None:
        tasks = list(self.running.values())
        for task in tasks:
            task.runner.stop(reason, status)
        await asyncio.gather(*(task.finished for task in tasks), return_exceptions=True)

    def journal(self, chat: str) -> Journal:
        return self.at_work(chat) or self._workspace.journal(chat)

    def at_work(self, chat: str) -> Journal | None:
        """Also for the chat of a subagent."""
        task = self.running.get(chat.partition("/")[0])
        journal = task.journal if task else None
        while journal and journal.chat != chat:
            nearer = (c for c in journal.children if f"{chat}/".startswith(f"{c.chat}/"))
            journal = next((child for child in nearer if child.task_is_open), None)
        return journal

    @contextmanager
    def reserved(self, chat: str | None, may_be_running: bool = False) -> Iterator[str]:
        """Keeps tasks out of a chat, by default the latest, while its files or log are changed."""
        chat = self._free_chat(chat, may_be_running)
        self._reserved.add(chat)
        try:
            yield chat
        finally:
            self._reserved.discard(chat)

    def _launch(self, task: RunningTask, can_approve: bool) -> None:
        chat = task.journal.chat
        task.approvals.on_change = lambda: self._on_change(chat)
        task.finished = asyncio.create_task(self._run(task))
        self.running[chat] = task
        task.hand_to(task.client, can_approve)
        self._on_change(chat)

    def _free_chat(self, chat: str | None, may_be_running: bool = False) -> str:
        chat = self._workspace.chat_or_latest(chat)
        if (chat in self.running and not may_be_running) or chat in self._reserved:
            raise ConflictError(
                f"A task is still running in chat {chat}. Wait for it, or stop it where it was "
                f"started; if it is detached, with `handrail tasks cancel {chat}`."
            )
        return chat

    async def _run(self, task: RunningTask) -> None:
        journal = task.journal
        try:
            status = await task.runner.run()
        finally:
            del self.running[journal.chat]
            if not self.running:
                self.briefings.use_idle_time()
            self._on_change(journal.chat)
        waiting = journal.feed.state.follow_ups
        if status == "done" and waiting and (task.controller or task.is_detached):
            await self._go_on(task, waiting[0].id)
        if waiting and journal.chat not in self.running:
            self.follow_ups.withdraw_full_access(journal.chat)

    async def _go_on(self, done: RunningTask, follow_up: int) -> None:
        chat, client, can_approve = (
            done.journal.chat,
            done.client,
            done.approvals.someone_can_answer,
        )
        self._between[chat] = None
        try:
            await self.start_follow_up(chat, follow_up, client, can_approve, done.is_detached)
            if status := self._between[chat]:
                self.interrupt(chat, client, status)
        except HandrailError as error:
            done.journal.notice(f"The next message was not sent. {error}", "warning")
        finally:
            del self._between[chat]


def _check(request: StartTask) -> None:
    is_in_a_chat = request.chat or request.continue_latest
    has_message = request.prompt.strip() or request.images or request.attachments
    if request.resume and (request.prompt or request.approve_plan or not is_in_a_chat):
        raise UsageError("To resume, name the chat and give no prompt.")
    if not (request.resume or request.approve_plan or has_message):
        raise UsageError("The prompt is empty. Say what you want done.")
