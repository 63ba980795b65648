"""Creating, verifying and restoring a backup, each as a preview and what applying it does."""

import asyncio
import os
import re
import time
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from handrail.engine import moves
from handrail.engine.backup.orders import Order
from handrail.engine.backup.outcomes import note_damage, run
from handrail.engine.connection import Connection
from handrail.engine.inspectors.base import Change, parsed
from handrail.engine.inspectors.paging import amount, when
from handrail.engine.service import Service
from handrail.engine.workspace import Workspace
from handrail.host.paths import is_within
from handrail.protocol.errors import HandrailError, UsageError
from handrail.records.backup import keys
from handrail.records.backup.archive import read_manifest
from handrail.records.backup.cipher import DamagedError
from handrail.tools.base import count


class _Creation(Struct, forbid_unknown_fields=True):
    folder: str
    key_file: str = ""
    recipients: str = ""


class _Reading(Struct, forbid_unknown_fields=True):
    archive: str
    key_file: str = ""


async def create(engine: Service, values: Mapping[str, str], client: Connection) -> Change:
    workspace, given = engine.workspace, parsed(values, _Creation)
    keys.refuse_secret(given.recipients)
    folder, own_key = _path(given.folder, workspace), keys.default_key_file(workspace.config_file)
    key_file = (
        _path(given.key_file, workspace) if given.key_file else "" if given.recipients else own_key
    )
    is_new_key = key_file == own_key and not os.path.exists(own_key)
    _check_folder(folder, key_file, workspace)
    named = keys.public_keys(given.recipients) if given.recipients else []
    lines = [f"Writes all chats, memory, undo copies and spending of {workspace.root} to {folder}."]
    lines += [
        f"Not in it: the chats of {old}. If that became this folder, reconcile it first: see "
        "`handrail chats`."
        for old in moves.likely_origins(workspace.root, workspace.state_folder)
    ]
    if is_new_key:
        lines.append(f"Makes a secret key for your backups in {own_key}, and encrypts to it.")
    elif key_file:
        named += keys.public_keys(keys.read_key_file(key_file))
    lines += [f"Encrypts to {key}." for key in named]

    async def apply() -> list[str]:
        try:
            os.makedirs(folder, 0o700, exist_ok=True)
            if is_new_key:
                keys.make_key_file(own_key)
        except OSError as error:
            raise HandrailError(f"Cannot make the backup: {error}. Check the folder.") from None
        recipients = named + (keys.public_keys(keys.read_key_file(own_key)) if is_new_key else [])
        order = _order("create", os.path.join(folder, _new_name(workspace)), workspace, recipients)
        said = await run(engine, order, client)
        if key_file == own_key:
            said.append(
                f"Only the key in {own_key} opens it. Keep a copy of that file apart from this "
                "machine and from the backups, such as in a password manager."
            )
        return said

    return Change("Create an encrypted backup", lines, None, apply, needs_control=False)


async def verify(engine: Service, values: Mapping[str, str], client: Connection) -> Change:
    order, summary, basis = await _opened("verify", engine.workspace, values)
    lines = [summary, "Decrypts all of it into a scratch history and opens every chat there."]
    return Change(
        "Verify a backup", lines, basis, lambda: run(engine, order, client), needs_control=False
    )


async def restore(engine: Service, values: Mapping[str, str], client: Connection) -> Change:
    order, summary, basis = await _opened("restore", engine.workspace, values)
    lines = [
        summary,
        f"Adds to {order.root} the chats, memory and spending that are not here, also any that "
        "were purged since. What is here stays as it is, and no file of the project changes.",
        "Unfinished work stays paused. Trust, allowed commands and hooks are not restored.",
    ]
    return Change(
        "Restore a backup", lines, basis, lambda: run(engine, order, client), needs_rest=True
    )


async def _opened(
    action: Literal["verify", "restore"], workspace: Workspace, values: Mapping[str, str]
) -> tuple[Order, str, object]:
    given = parsed(values, _Reading)
    path = _path(given.archive, workspace)
    key_file = _path(given.key_file or keys.default_key_file(workspace.config_file), workspace)
    try:
        manifest = await asyncio.to_thread(read_manifest, path, keys.identities(key_file))
        status = os.stat(path)
    except DamagedError:
        note_damage(workspace.store, path)
        raise
    except OSError as error:
        raise HandrailError(f"Cannot read {path}: {error.strerror}. Check the file.") from None
    summary = (
        f"{path} ({amount(status.st_size)}) says that it holds {count(manifest.chats, 'chat')} "
        f"of {manifest.root}, as of {when(manifest.made)}."
    )
    return _order(action, path, workspace, [], key_file), summary, status.st_mtime_ns


def _order(
    action: Literal["create", "verify", "restore"],
    archive: str,
    workspace: Workspace,
    recipients: list[str],
    key_file: str = "",
) -> Order:
    places = (workspace.root, workspace.state_folder, workspace.own_folders)
    return Order(action, archive, *places, recipients, key_file)


def _path(typed: str, workspace: Workspace) -> str:
    keys.refuse_secret(typed)
    if "\0" in typed:
        raise UsageError("A path cannot hold a NUL. Check it.")
    return os.path.realpath(os.path.join(workspace.root, os.path.expanduser(typed)))


def _check_folder(folder: str, key_file: str, workspace: Workspace) -> None:
    if not os.path.isdir(folder if os.path.lexists(folder) else os.path.dirname(folder)):
        raise UsageError(f"{folder} is not a folder. Make it, or connect the drive that holds it.")
    if any(is_within(folder, own) for own in workspace.own_folders):
        raise UsageError(f"{folder} would be lost with the history itself. Choose another folder.")
    if key_file and is_within(key_file, folder) and keys.may_be_secret(key_file):
        raise UsageError(
            f"The secret key {key_file} lies in {folder}, so whoever got the backup would get its "
            "key too. Choose another folder, or move the key."
        )


def _new_name(workspace: Workspace) -> str:
    name = re.sub(r"[^\w-]", "_", os.path.basename(workspace.root))[:40]
    stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    return f"handrail-{name}-{stamp}-{os.urandom(3).hex()}.jsonl.age"
