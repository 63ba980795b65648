"""A chat's record in memory, for the journal of one turn. It keeps track of what is new."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from handrail.protocol.events import ChatState
from handrail.protocol.items import Item
from handrail.protocol.log import Entry
from handrail.store.faults import Decode
from handrail.store.schema import open_database
from handrail.store.store import Store

_decode_entry: Decode[Entry] = msgspec.msgpack.Decoder(Entry).decode
decode_item: Decode[Item] = msgspec.msgpack.Decoder(Item).decode
MAX_BLOB_BYTES = 16 * 2**20  # long outputs, and both versions of each file that was edited


@dataclass
class Unsaved:
    entries: dict[int, Entry] = field(default_factory=dict)  # by position in the log
    items: dict[int, Item] = field(default_factory=dict)
    state: ChatState | None = None

    def __bool__(self) -> bool:
        return bool(self.entries or self.items or self.state)


class WorkingCopy(Store):
    def __init__(
        self, chat: str, entries: Sequence[bytes], items: Sequence[bytes], state: bytes
    ) -> None:
        super().__init__("", open_database(":memory:"))
        self._unsaved, self._length = Unsaved(), len(entries)
        self.blobs.limit = MAX_BLOB_BYTES
        with self.transaction():
            self.chats.put(chat, "running")  # only the blobs of a listed chat are ever dropped
            for entry in entries:
                super().append(chat, _decode_entry(entry))
            rows = ((chat, decode_item(item).id, item) for item in items)
            self._db.executemany("INSERT INTO items VALUES (?, ?, ?)", rows)  # with no word index
            super().put_state(chat, decode_state(state))

    def take_unsaved(self) -> Unsaved:
        unsaved, self._unsaved = self._unsaved, Unsaved()
        return unsaved

    def append(self, chat: str, entry: Entry) -> None:
        super().append(chat, entry)
        self._unsaved.entries[self._length] = entry
        self._length += 1

    def put_item(self, chat: str, item: Item) -> None:
        super().put_item(chat, item)
        self._unsaved.items[item.id] = item

    def put_state(self, chat: str, state: ChatState) -> None:
        super().put_state(chat, state)
        self._unsaved.state = state


def decode_state(stored: bytes) -> ChatState:
    return msgspec.msgpack.decode(stored, type=ChatState) if stored else ChatState()
