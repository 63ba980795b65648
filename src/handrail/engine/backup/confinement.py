"""Keeps the undo of a restored chat inside the workspace that it is restored into."""

import os
import sqlite3

import msgspec
from msgspec.structs import replace

from handrail.engine.backup.orders import Order
from handrail.host.paths import is_within
from handrail.protocol.changes import Change
from handrail.protocol.effects import WriteFile, WriteFiles
from handrail.protocol.log import Began, Delegated, Entry, Intended, Reverted, Settled, Spawned
from handrail.records.backup.cipher import DamagedError

_decode = msgspec.msgpack.Decoder(Entry).decode


def confine_undo(copy: sqlite3.Connection, chat: str, order: Order) -> int:
    """Any other change is listed as not covered. Returns how many there were."""
    fence, edits = _Fence(order), dict[int, Entry]()
    unsettled: tuple[int, Intended] | None = None
    query = "SELECT rowid, entry FROM log WHERE chat = ? ORDER BY rowid"
    for number, raw in copy.execute(query, (chat,)):
        entry = _decode(raw)
        if (confined := fence.confined(entry)) != entry:
            edits[number] = confined
        if isinstance(confined, Intended):
            unsettled = (number, confined)
        elif isinstance(entry, Settled):
            unsettled = None
        elif isinstance(entry, Spawned) and any(c.rpartition("/")[0] != chat for c in entry.chats):
            raise DamagedError("a chat claims another as its subagent")
    if unsettled and isinstance(effect := unsettled[1].effect, WriteFile):
        # Closing a write to the disk would tidy up at its path; closing one to a buffer does not.
        edits[unsettled[0]] = replace(unsettled[1], effect=replace(effect, in_buffer=True))
    elif unsettled and isinstance(unsettled[1].effect, WriteFiles):
        edits[unsettled[0]] = replace(unsettled[1], effect=WriteFiles(()))
    rows = ((msgspec.msgpack.encode(entry), number) for number, entry in edits.items())
    copy.executemany("UPDATE log SET entry = ? WHERE rowid = ?", rows)
    return 0 if "/" in chat else fence.dropped  # a subagent's changes are its parent's too


class _Fence:
    def __init__(self, order: Order) -> None:
        self.dropped = 0
        self._order, self._root_then = order, order.root

    def confined(self, entry: Entry) -> Entry:
        match entry:
            case Began():
                self._root_then = entry.root
            case Settled():
                return self._outcome(entry)
            case Delegated(outcome=outcome):
                return replace(entry, outcome=self._outcome(outcome))
            case Intended(done=Settled() as done):
                return replace(entry, done=self._outcome(done))
            case Reverted(undone):
                inside = {
                    task: {path: hunks for path, hunks in files.items() if self._admits(path)}
                    for task, files in undone.items()
                }
                return replace(entry, undone=inside)
        return entry

    def _outcome(self, outcome: Settled) -> Settled:
        outside = [change for change in outcome.changes if not self._covers(change)]
        self.dropped += len(outside)
        return replace(
            outcome,
            changes=tuple(filter(self._covers, outcome.changes)),
            made_folders=tuple(filter(self._admits, outcome.made_folders)),
            not_covered=(*outcome.not_covered, *(change.path for change in outside)),
        )

    def _covers(self, change: Change) -> bool:
        return self._admits(change.path) and self._admits(change.old_folder or change.path)

    def _admits(self, path: str) -> bool:
        root, below = self._order.root, path[len(self._root_then) :]
        now = root + below
        return (
            is_within(path, self._root_then)
            and is_within(now, root)
            and os.path.normpath(now) == now.removesuffix(os.sep)  # as an empty folder's ends
            and "\0" not in now
            and ".git" not in below.lower().split(os.sep)
            and not any(is_within(now, own) for own in self._order.own_folders)
        )
