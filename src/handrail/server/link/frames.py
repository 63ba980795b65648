"""A reply, and its calls, as the frames that its engine is sent."""

import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing

from sqlalchemy import select

from handrail.protocol import link
from handrail.protocol.events import Delta, Discard, Event, Upsert
from handrail.protocol.items import (
    AnswerItem,
    CompactionItem,
    FileItem,
    Item,
    NoticeItem,
    ResultItem,
    ThinkingItem,
    ToolItem,
)
from handrail.protocol.methods.chats import Snapshot
from handrail.server.hosted.following import follow
from handrail.server.hosted.tables import StoredItem
from handrail.server.hosted.working_copy import decode_item
from handrail.server.link.hands import IN_THE_EDITOR
from handrail.server.link.standing import Standing, standing_of
from handrail.server.link.tables import EditorCall
from handrail.server.services import Services

_LOOK_SECONDS = 0.5
_PAGE = 200
_LINE, _PROSE = link.MAX_LINE_CHARACTERS, link.MAX_CHARACTERS


class Frames:
    def __init__(self, services: Services, link_id: str, standing: Standing) -> None:
        self._services, self._link, self._standing = services, link_id, standing
        self._asked: set[str] = set()
        self._has_told_of_closing = False

    async def of_reply(self) -> AsyncGenerator[link.Frame | None, None]:
        """None while nothing happens. It breaks off if the chat is deleted or the node stops."""
        looked = 0.0
        async with aclosing(follow(self._services, self._standing.chat)) as events:
            async for event in events:
                match event:
                    case Snapshot():
                        yield link.Afresh()
                        frames = [frame async for frame in self.stored()]
                    case Upsert(item=item):
                        frames = self._frames_of(item)
                    case Delta():
                        frames = [link.More(event.id, event.text[:_PROSE])]
                    case Discard():
                        frames = [link.Dropped(event.id)]
                    case _:
                        frames = []
                end = frames.pop() if frames and isinstance(frames[-1], link.Finished) else None
                # The rows run ahead of the events, and a call should follow the words before it.
                may_ask = isinstance(event, Snapshot | None) or _begins_a_call(event)
                if may_ask or end or time.monotonic() - looked >= _LOOK_SECONDS:
                    frames, looked = [*frames, *await self._calls(may_ask)], time.monotonic()
                for frame in frames:
                    yield frame
                yield end
                if end:
                    return

    async def stored(self) -> AsyncIterator[link.Frame]:
        after = self._standing.after_item
        query = select(StoredItem.item).filter_by(chat_id=self._standing.chat)
        while True:
            async with self._services.db.session() as db:
                page = query.where(StoredItem.id > after).order_by(StoredItem.id).limit(_PAGE)
                items = [decode_item(row) for row in await db.scalars(page)]
            for frame in (frame for item in items for frame in self._frames_of(item)):
                yield frame
                if isinstance(frame, link.Finished):
                    return
            if len(items) < _PAGE:
                return
            after = items[-1].id

    async def _calls(self, may_ask: bool) -> list[link.Frame]:
        unanswered = select(EditorCall).filter_by(link_id=self._link, result=None)
        async with self._services.db.session() as db:
            standing = await standing_of(db, self._link)
            if standing and standing.closed and not self._has_told_of_closing:
                self._has_told_of_closing = True
                return [link.Closed(standing.closed)]
            if not (may_ask and standing and standing.is_open):
                return []
            new = unanswered.where(EditorCall.id.not_in(self._asked)).order_by(EditorCall.id)
            calls = (await db.scalars(new)).all()
        self._asked.update(call.id for call in calls)
        wait = self._services.options.editor_wait
        return [link.Asked(c.id, c.name, c.arguments.decode(), wait) for c in calls]

    def _frames_of(self, item: Item) -> list[link.Frame]:
        frame = _frame_of(item) if item.task == self._standing.turn else None
        return [frame] if frame else []


def _begins_a_call(event: Event) -> bool:
    item = event.item if isinstance(event, Upsert) else None
    return isinstance(item, ToolItem) and item.status == "running"


def _frame_of(item: Item) -> link.Frame | None:
    match item:
        case AnswerItem():
            return link.Spoken(item.id, "answer", item.text[:_PROSE], item.streaming)
        case ThinkingItem():
            return link.Spoken(item.id, "thinking", item.text[:_PROSE], item.streaming)
        case ToolItem() if item.ruling != IN_THE_EDITOR:  # of those, the engine has its own
            return link.Used(item.id, item.title[:_LINE], item.status, item.summary[:_LINE])
        case NoticeItem():
            return link.Noted(item.id, item.level, item.text[:_LINE])
        case CompactionItem():
            return link.Noted(item.id, "info", item.title[:_LINE], is_compaction=True)
        case FileItem():
            file = item.url.rpartition("/")[2]
            return link.Delivered(item.id, file, item.name[:_LINE], item.size, item.scan)
        case ResultItem(usage=usage):
            tokens = (usage.input_tokens, usage.cached_input_tokens, usage.output_tokens)
            reason, bill = item.reason and item.reason[:_LINE], link.Bill(*tokens, item.cost_usd)
            return link.Finished(item.status, reason, item.text[:_PROSE], bill, item.code)
    return None
