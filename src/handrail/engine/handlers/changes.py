from typing import TypeVar

from msgspec.structs import replace

from handrail.context.mirror import Mirror
from handrail.engine import secrecy
from handrail.engine.connection import Connection
from handrail.engine.service import Service
from handrail.protocol.changes import PendingHunks, Restored, TaskDiff
from handrail.protocol.log import Kept
from handrail.protocol.methods.base import Empty
from handrail.protocol.methods.changes import (
    KeepHunks,
    ListPending,
    ReadTexts,
    Redo,
    ShowDiff,
    SomeTexts,
    Undo,
)
from handrail.undo.history import History
from handrail.undo.review import Review

_Selection = TypeVar("_Selection", bound=ShowDiff | Redo)


async def change_diff(engine: Service, params: ShowDiff, client: Connection) -> TaskDiff:
    workspace, params = engine.workspace, _mirrored(engine, params)
    changes = _review(engine, params.chat).diff(params.task, params.paths)
    root = workspace.worktree_of(changes.chat) or workspace.root
    shown = secrecy.diff_filter(workspace, root, client.env)
    for file in changes.files:
        for hunk in file.hunks:
            hunk.diff = shown(file.absolute, hunk.diff)
    return changes


async def change_texts(engine: Service, params: ReadTexts, client: Connection) -> SomeTexts:
    return SomeTexts(_review(engine, params.chat).texts(params.task, params.paths))


async def change_pending(engine: Service, params: ListPending, client: Connection) -> PendingHunks:
    if not engine.workspace.store.chats.newest(1):
        return PendingHunks([])
    return await _review(engine, params.chat).pending(params.path, engine.workspace.editors)


async def change_keep(engine: Service, params: KeepHunks, client: Connection) -> Empty:
    _review(engine, params.chat).journal.write(Kept(params.ids))
    return Empty()


async def change_undo(engine: Service, params: Undo, client: Connection) -> Restored:
    # A hunk can go while the agent works on: its next edit there meets the changed text.
    with (
        engine.tasks.reserved(params.chat, may_be_running=bool(params.hunk_id)) as chat,
        engine.workspace.sandboxes.approved(),
    ):
        return await _history(engine, chat).undo(_mirrored(engine, params))


async def change_redo(engine: Service, params: Redo, client: Connection) -> Restored:
    with engine.tasks.reserved(params.chat) as chat:
        return await _history(engine, chat).redo(_mirrored(engine, params))


def _mirrored(engine: Service, params: _Selection) -> _Selection:
    """The user names files where they stand, in the checkout."""
    workspace = engine.workspace
    if worktree := workspace.worktree_of(workspace.chat_or_latest(params.chat)):
        mirror = Mirror(workspace.root, worktree)
        return replace(params, paths=[mirror.path(path) for path in params.paths])
    return params


def _review(engine: Service, chat: str | None) -> Review:
    return Review(engine.tasks.journal(engine.workspace.chat_or_latest(chat)))


def _history(engine: Service, chat: str) -> History:
    return History(_review(engine, chat), engine.workspace.editors, engine.workspace.activity)
