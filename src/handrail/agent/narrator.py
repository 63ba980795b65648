"""Shows a reply while it streams, and records it once it is whole."""

import time

from handrail.agent.journal import Journal
from handrail.agent.limits import Limits
from handrail.agent.route import Seat
from handrail.models.charges import Grant, Quote
from handrail.models.port import Conversation, Reply
from handrail.protocol.items import AnswerItem, Item, NoticeItem, ThinkingItem
from handrail.protocol.log import Said, Spent
from handrail.protocol.messages import AssistantMessage, Reasoning, Usage
from handrail.protocol.settings import Role

_Kind = type[AnswerItem] | type[ThinkingItem]


class Narrator:
    def __init__(self, journal: Journal, limits: Limits, seat: Seat, role: Role) -> None:
        self._journal, self._limits = journal, limits
        is_local = seat.model.info.local
        self.run = journal.runs.of(journal.top.task, journal.chat, role, seat.name, is_local)
        self._attempt_began: float | None = None
        self._wait: int | None = None  # the id of the notice that tells of it
        self._streaming: dict[_Kind, int] = {}
        self._bills: list[Spent] = []  # a good reply's is stored with it, which saves a commit

    async def ask(
        self, conversation: Conversation, room: int | None, outlasts_outages: bool
    ) -> Reply:
        try:
            reply = await conversation.reply(self, room, outlasts_outages)
        except BaseException:
            self._record_bills()
            raise
        self.run.replies += 1
        self.run.seconds += time.monotonic() - (self._attempt_began or 0.0)
        return reply

    def text(self, delta: str) -> None:
        self._extend(AnswerItem, delta)

    def reasoning(self, delta: str) -> None:
        self._extend(ThinkingItem, delta)

    async def reserve(self, quote: Quote) -> Grant:
        self._record_bills()
        grant = await self._limits.reserve(quote, self.notice)
        self.run.retries += self._attempt_began is not None
        self._attempt_began = time.monotonic()
        return grant

    def spent(self, usage: Usage, cost_usd: float | None, is_estimate: bool = False) -> None:
        self._bills.append(Spent(usage, cost_usd, is_estimate))
        run = self.run
        run.input_tokens += usage.input_tokens
        run.cached_tokens += usage.cached_input_tokens
        if cost_usd is None and not run.is_local:
            run.cost_usd = None
        elif run.cost_usd is not None:
            run.cost_usd += cost_usd or 0.0

    def retrying(self, notice: str) -> None:
        self.discard()
        self._journal.notice(notice, "warning")

    def waiting(self, notice: str) -> None:
        journal = self._journal
        self._record_bills()
        self.discard()
        self._wait = self._wait or journal.feed.new_id()
        journal.write(items=[NoticeItem(self._wait, journal.task, "warning", notice)])

    def recovered(self, notice: str) -> None:
        if self._wait:
            self._journal.write(items=[NoticeItem(self._wait, self._journal.task, "info", notice)])

    def notice(self, text: str) -> None:
        self._journal.notice(text)

    def conclude(self, message: AssistantMessage, blobs: dict[str, bytes]) -> None:
        journal = self._journal
        thoughts = "\n\n".join(p.text for p in message.parts if isinstance(p, Reasoning) and p.text)
        texts: dict[_Kind, str] = {ThinkingItem: thoughts, AnswerItem: message.text}
        items: list[Item] = []
        for kind, text in texts.items():
            item_id = self._streaming.pop(kind, None)
            if text.strip():
                items.append(kind(item_id or journal.feed.new_id(), journal.task, text))
            elif item_id:
                journal.feed.discard(item_id)
        journal.write(*self._bills, Said(message), items=items, blobs=blobs)
        self._bills.clear()

    def discard(self) -> None:
        while self._streaming:
            self._journal.feed.discard(self._streaming.popitem()[1])

    def _record_bills(self) -> None:
        if self._bills:
            bills, self._bills = self._bills, []
            self._journal.write(*bills)

    def _extend(self, kind: _Kind, delta: str) -> None:
        feed = self._journal.feed
        if kind not in self._streaming:
            self._streaming[kind] = feed.new_id()
            feed.open(kind(self._streaming[kind], self._journal.task, "", streaming=True))
        feed.extend(self._streaming[kind], delta)


class SilentNarrator(Narrator):
    """For a reply that is not meant for the user. It is paid for all the same."""

    def spent(self, usage: Usage, cost_usd: float | None, is_estimate: bool = False) -> None:
        super().spent(usage, cost_usd, is_estimate)
        self._record_bills()

    def _extend(self, kind: _Kind, delta: str) -> None:
        pass
