"""Shows in the local chat what the agent says and does on the server.

The items are made here, so the server can pass off nothing as an approval or as local work.
"""

from handrail.agent.feed import LiveItem
from handrail.agent.journal import Journal
from handrail.protocol import link
from handrail.protocol.items import AnswerItem, FileItem, Item, NoticeItem, ThinkingItem, ToolItem
from handrail.protocol.log import Linked, Relayed
from handrail.runners.link.line import excess
from handrail.runners.link.record import Record

_MOST_UNFINISHED = 32
_MOST_ITEMS = 10_000
_MOST_CHARACTERS = 20 * link.MAX_CHARACTERS


class Relay:
    def __init__(self, journal: Journal, record: Record, linked: Linked) -> None:
        self._journal, self._record, self._linked = journal, record, linked
        self._live: dict[int, LiveItem] = {}  # by the server's id
        self._commentary = ""  # the latest whole answer, until a call follows it
        self._characters = self._calls = 0

    def admit(self, asked: link.Asked) -> str:
        """Calls are stored too, so they count. Gives what the agent said before this one."""
        self._calls += 1
        if self._calls > _MOST_ITEMS:
            raise excess(f"over {_MOST_ITEMS:,} calls")
        self._count(asked.arguments)
        commentary, self._commentary = self._commentary, ""
        return commentary

    def show(self, frame: link.Shown) -> None:
        if frame.id in self._record.shown:
            return
        if len(self._live) > _MOST_UNFINISHED or len(self._record.shown) > _MOST_ITEMS:
            raise excess(f"over {_MOST_ITEMS:,} items, or {_MOST_UNFINISHED} unfinished ones")
        earlier = self._live.pop(frame.id, None)
        item = self._item(frame, earlier.id if earlier else self._journal.feed.new_id())
        self._count(getattr(item, "text", ""))
        if (isinstance(item, AnswerItem | ThinkingItem) and item.streaming) or (
            isinstance(item, ToolItem) and item.status == "running"
        ):
            self._live[frame.id] = item
            # A feed keeps the text of an unfinished item as its deltas.
            text, item.text = item.text, ""
            self._journal.feed.open(item)
            if text:
                self._journal.feed.extend(item.id, text)
            return
        self._record.write(Relayed(items=(frame.id,)), items=[item])
        if isinstance(item, AnswerItem):
            self._commentary = item.text

    def extend(self, frame: link.More) -> None:
        if isinstance(item := self._live.get(frame.id), AnswerItem | ThinkingItem):
            self._count(frame.text)
            self._journal.feed.extend(item.id, frame.text)

    def drop(self, *ids: int) -> None:
        """By default, all that are unfinished."""
        for number in ids or list(self._live):
            if item := self._live.pop(number, None):
                self._journal.feed.discard(item.id)

    def holds(self, item: int) -> bool:
        return any(live.id == item for live in self._live.values())

    def _count(self, text: str) -> None:
        self._characters += len(text)
        if self._characters > _MOST_CHARACTERS:
            raise excess(f"a reply of over {_MOST_CHARACTERS:,} characters")

    def _item(self, frame: link.Shown, number: int) -> Item:
        task, linked = self._journal.task, self._linked
        match frame:
            case link.Spoken():
                kind = AnswerItem if frame.kind == "answer" else ThinkingItem
                return kind(number, task, frame.text, frame.streaming)
            case link.Used():
                title = f"On the server: {' '.join(frame.title.split())}"
                return ToolItem(number, task, "other", title, frame.status, frame.summary)
            case link.Noted():
                return NoticeItem(number, task, frame.level, f"On the server: {frame.text}")
            case link.Delivered():
                url = f"{linked.address}/api/orgs/{linked.organization}/files/{frame.file}"
                return FileItem(number, task, frame.name, frame.size, frame.scan, url)
