"""A chat's log while a task writes to it."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from msgspec.structs import replace

from handrail.agent.feed import Feeds
from handrail.agent.replay import Replay
from handrail.agent.runs import Runs
from handrail.agent.tally import SUMMARY_CHARACTERS
from handrail.models.charges import Shortfall
from handrail.protocol.items import Item, NoticeItem, PromptItem, ResultItem, TaskStatus
from handrail.protocol.log import (
    Delegated,
    Ended,
    Entry,
    Settled,
    Spent,
)
from handrail.protocol.methods.oversight import TaskSummary
from handrail.protocol.methods.tasks import Terms


class Journal(Replay):
    """A subagent's journal passes what it does and spends on to its parent's."""

    def __init__(self, feeds: Feeds, chat: str, root: str, parent: "Journal | None" = None) -> None:
        super().__init__(feeds.store, chat, root)
        self._feeds, self.feed = feeds, feeds.of(chat)
        self.parent = parent
        self.children: list[Journal] = []  # those at work, and their finished siblings
        self.runs = Runs()

    @property
    def top(self) -> "Journal":
        return self.parent.top if self.parent else self

    def child(self, chat: str) -> "Journal":
        return Journal(self._feeds, chat, self.root, self)

    def write(
        self,
        *entries: Entry,
        items: Sequence[Item] = (),
        blobs: Mapping[str, bytes] | None = None,
        flush: bool = False,
        before_commit: Callable[[], None] | None = None,
    ) -> None:
        """All of it is stored or none, and only what is stored is shown."""
        with self.store.transaction(flush):
            for entry in entries:
                self.store.append(self.chat, entry)
            for item in items:
                self.store.put_item(self.chat, item)
            if blobs:
                self.store.blobs.put(self.top.chat, blobs)
            if self.parent and (shared := self._shared(entries)):
                self.parent.write(*shared)
            if before_commit:
                before_commit()
        for entry in entries:
            self._apply(entry)
        self.runs.note(items)
        for item in items:
            self.feed.show(item)

    def notice(self, text: str, level: Literal["info", "warning"] = "info") -> None:
        self.write(items=[NoticeItem(self.feed.new_id(), self.task, level, text)])

    def begin(self, prompt: PromptItem, terms: Terms, *entries: Entry) -> None:
        earlier = self.store.tasks.latest(self.chat) if prompt.resumed else None
        objective = earlier.objective if earlier else prompt.text[:SUMMARY_CHARACTERS]
        parent = self.parent.task if self.parent else None
        row = TaskSummary(prompt.task, self.chat, parent, prompt.at, objective, terms, "running")
        row.resumes = (earlier.resumes or earlier.id) if earlier else None
        with self.store.transaction():
            self.store.tasks.put(row)
            self.write(*entries, items=[prompt])

    def blob(self, name: str) -> bytes | None:
        return self.store.blobs.get(self.top.chat, name)

    def result(
        self,
        status: TaskStatus,
        reason: str | None,
        shortfall: Shortfall | None = None,
        code: int | None = None,
    ) -> ResultItem:
        tally = self.tally
        return ResultItem(
            self.feed.new_id(),
            self.task,
            status,
            reason,
            self.chat,
            tally.text,
            tally.files(self.blob),
            tally.commands,
            tally.usage,
            tally.cost,
            time.time(),
            shortfall.cap if shortfall else None,
            shortfall.raise_to if shortfall else None,
            tally.is_estimated,
            code,
        )

    def end(
        self,
        status: TaskStatus,
        reason: str | None,
        shortfall: Shortfall | None = None,
        code: int | None = None,
    ) -> None:
        result = self.result(status, reason, shortfall, code)
        with self.store.transaction():
            if not self.parent:
                self.store.chats.put(self.chat, status)
            if row := self.store.tasks.get(self.task):
                row = replace(row, status=status, reason=reason, last_item=result.id)
                self.store.tasks.put(self.tally.summed_up(row))
            for run in self.runs.end(status):
                self.store.routes.put_run(run)
            self.store.put_item(self.chat, result)
            self.feed.save_state()
            self.write(Ended(status))
        self.feed.change(controller=None, is_pausing=False)
        self.feed.show(result)

    def _shared(self, entries: Sequence[Entry]) -> list[Entry]:
        shared: list[Entry] = []
        effect = self.intent.effect if self.intent else None
        for entry in entries:
            if isinstance(entry, Spent | Delegated):
                shared.append(entry)
            elif isinstance(entry, Settled) and (effect or entry.changes or entry.not_covered):
                outcome = replace(entry, result=replace(entry.result, text="", images=()))
                shared.append(Delegated(effect, outcome))
                effect = None
        return shared
