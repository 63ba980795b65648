"""Hands the record of a moved folder to its new path. Each step can be repeated after a crash."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, MutableMapping
from contextlib import asynccontextmanager, closing
from typing import Any, TypeVar

import msgspec

from handrail.engine import moves
from handrail.engine.consents import GIVEN_TO, without_consents
from handrail.engine.lock import try_lock
from handrail.engine.restricted_places import keep_restrictions, left_behind
from handrail.engine.service import Service
from handrail.engine.traces import remove_tree
from handrail.engine.workspace import Workspace
from handrail.host import paths
from handrail.host.settings import load_settings, save_settings
from handrail.protocol.errors import ConflictError
from handrail.records.routing.rules import real_folder
from handrail.rpc.client import Client
from handrail.store.store import UNSHED, Store

T = TypeVar("T")
_WAIT_SECONDS = 5


async def reconcile(engine: Service, old_root: str) -> None:
    workspace, old_root = engine.workspace, os.path.normpath(old_root)
    old_state = moves.state_of_former(old_root, workspace.root, workspace.state_folder)
    _require_rest(engine)
    async with _held(old_state):
        _require_rest(engine)
        _move_routing(workspace, old_root)
        workspace.ledger.take_over(os.path.basename(old_state))
        _move_history(workspace, old_state, old_root)
        aside = os.path.join("sandbox", "set-aside")  # these files may be the user's
        if os.path.isdir(source := os.path.join(old_state, aside)):
            target = os.path.join(workspace.state_folder, aside)
            shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    workspace.read_trust()
    workspace.close_crashed_tasks()
    moves.remember_root(workspace.root, workspace.state_folder)
    remove_tree(old_state)
    for chat in workspace.store.chats.newest(1):
        engine.announce(chat.id)


def _require_rest(engine: Service) -> None:
    if engine.tasks.are_at_work or engine.is_backing_up:
        raise ConflictError("A task, a job or a backup is at work here. Wait for it, or stop it.")


@asynccontextmanager
async def _held(old_state: str) -> AsyncIterator[None]:
    """An engine that is stopped after its folder has moved pauses its tasks."""
    if old_engine := await asyncio.to_thread(Client.attach_at, old_state, {}):
        await asyncio.to_thread(old_engine.stop_engine)
    for _ in range(_WAIT_SECONDS * 50):
        if (lock := try_lock(old_state)) is not None:
            break
        await asyncio.sleep(0.02)
    else:
        raise ConflictError("An engine still holds the record of that folder. Try again shortly.")
    try:
        yield
    finally:
        os.close(lock)


def _move_history(workspace: Workspace, old_state: str, old_root: str) -> None:
    store, root = workspace.store, workspace.root
    with closing(Store(old_state)) as old:  # also brings it to this format
        facts = {k: v for k, v in old.facts().items() if k not in (UNSHED, GIVEN_TO)}
    with store.absorbing(old_state) as chats:
        store.put_facts(without_consents({**facts, **store.facts()}))
        if facts.get("trust") == "revoked":
            store.put_facts({"trust": "revoked"})
        for number, revision in list(store.routes.revisions(2**62)):
            if real_folder(revision.folder) == old_root:  # so that it can still be rolled back
                store.routes.put_revision(number, msgspec.structs.replace(revision, folder=root))
        for chat in chats:
            if task := store.tasks.latest(chat):  # which a resume goes by
                task.terms = _with_paths_moved(task.terms, old_root, root)
                store.tasks.put(task)
            for number, request in store.follow_ups.requests(chat).items():
                store.follow_ups.put(chat, number, _with_paths_moved(request, old_root, root))


def _move_routing(workspace: Workspace, old_root: str) -> None:
    """A restriction such as "local only" must not stay behind."""
    rules = load_settings(workspace.config_file).routing.workspaces
    real = {name: real_folder(name) for name in rules}
    moved = {
        name: paths.moved(path, old_root, workspace.root)
        for name, path in real.items()
        if paths.is_within(path, old_root) and not paths.is_within(path, workspace.root)
    }
    for name, path in moved.items():
        if path in real.values():
            raise ConflictError(
                f"{workspace.config_file} has routing rules for both {name} and {path}. "
                "Merge them into those of the new path, and try again."
            )

    def rename(settings: MutableMapping[str, Any]) -> None:
        table = settings["routing"]["workspaces"]
        for name, path in moved.items():
            table[path] = table[name].unwrap()
            del table[name]
        keep_restrictions(table, old_root, workspace.root)

    if moved or left_behind(real, old_root, workspace.root):
        save_settings(workspace.config_file, rename)


def _with_paths_moved(record: T, old: str, new: str) -> T:
    def moved(value: object, is_path: bool) -> object:
        if isinstance(value, dict):
            return {k: moved(v, k in ("folders", "pinned", "path")) for k, v in value.items()}
        if isinstance(value, list | tuple):
            return [moved(part, is_path) for part in value]
        return paths.moved(value, old, new) if is_path and isinstance(value, str) else value

    return msgspec.convert(moved(msgspec.to_builtins(record), False), type(record))
