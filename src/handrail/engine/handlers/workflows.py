import asyncio
import os
from contextlib import suppress

import msgspec

from handrail.engine.connection import Connection
from handrail.engine.service import Service
from handrail.host import files
from handrail.host.credentials import check_key, has_key_store
from handrail.host.settings import save_values
from handrail.models.port import Caller
from handrail.protocol.errors import HandrailError, UsageError
from handrail.protocol.items import AttachmentItem
from handrail.protocol.methods.account import Named
from handrail.protocol.methods.base import Params
from handrail.protocol.methods.tasks import WORKFLOW
from handrail.protocol.methods.workflows import (
    ConfigureWorkflow,
    SaveAttachment,
    SavedAttachment,
    WorkflowConfigured,
    WorkflowListing,
    WorkflowSetup,
)
from handrail.protocol.settings import WorkflowSettings
from handrail.runners.workflow.target import own_address
from handrail.team import directory
from handrail.team.address import checked_address
from handrail.team.keys import WORKFLOW_KEY, credential_name, key_for
from handrail.team.selection import configured_name
from handrail.team.team import Team

_LIMITS = "An id or a path has up to 200 characters, and the timeout is above 0 and up to 3600 s."


async def workflow_list(engine: Service, params: Params, client: Connection) -> WorkflowListing:
    caller = engine.workspace.caller(client.env)
    team, listing = Team(caller, engine.workspace.store), WorkflowListing([])
    if caller.settings.workflow.url or (team.address and caller.settings.workflow.id):
        listing.workflows.append(Named(WORKFLOW, configured_name(caller.settings)))
    try:
        if await team.key():
            found = await directory.workflows(await team.client(), await team.organization())
            listing.workflows += (Named(WORKFLOW + each.id, each.name) for each in found)
    except HandrailError as error:
        listing.problem = str(error)
    return listing


async def workflow_setup(engine: Service, params: Params, client: Connection) -> WorkflowSetup:
    return await _setup(engine.workspace.caller(client.env))


async def workflow_configure(
    engine: Service, params: ConfigureWorkflow, client: Connection
) -> WorkflowConfigured:
    """Nothing is saved if any of it is wrong."""
    workspace, changes = engine.workspace, _changes(params)
    address = changes.get("url")
    if address is None:
        address = own_address(workspace.caller(client.env).settings)
    if key := params.key and params.key.strip():
        check_key(key)
    if key and not address:
        raise UsageError("A key is good for one address. Give the server's address with it.")
    values = {name: None if value == "" else value for name, value in changes.items()}
    save_values(workspace.config_file, {("workflow", key): value for key, value in values.items()})
    name, key_store = credential_name(str(address), WORKFLOW_KEY), None
    if key and (not params.can_keep or await asyncio.to_thread(has_key_store)):
        key_store = await asyncio.to_thread(workspace.credentials.put, name, key)
    elif key is not None:
        await asyncio.to_thread(workspace.credentials.delete, name)
    to_keep = {name: key} if key and not key_store else {}
    setup = await _setup(workspace.caller(client.env))
    setup.has_key = setup.has_key if key is None else bool(key)
    return WorkflowConfigured(setup, key_store, to_keep, [name] * (key is not None and not to_keep))


async def attachment_save(
    engine: Service, params: SaveAttachment, client: Connection
) -> SavedAttachment:
    chat = engine.workspace.chat_or_latest(params.chat)
    item = engine.workspace.store.item(chat, params.id)
    if not isinstance(item, AttachmentItem):
        raise UsageError(f"Chat {chat} has no attachment {params.id}. Check the number and chat.")
    if not os.path.isabs(params.path) or "\0" in params.path:
        raise UsageError("Give the absolute path of a file or a folder.")
    path = os.path.realpath(params.path)
    path = os.path.join(path, item.name) if os.path.isdir(path) else path
    if os.path.lexists(path) and not params.overwrite:
        raise UsageError(f"{path} exists already. Name another file.")
    content = await _content(engine, chat, item, engine.workspace.caller(client.env))
    try:
        found = files.read(path) if params.overwrite else None
        files.create(path, content) if found is None else files.replace(path, found, content)
    except OSError as error:
        raise UsageError(f"Cannot save {path}: {error.strerror}. Name another file.") from None
    engine.workspace.activity.touch([path])
    return SavedAttachment(path, len(content))


async def _content(engine: Service, chat: str, item: AttachmentItem, caller: Caller) -> bytes:
    if not item.host:
        if (content := engine.workspace.store.blobs.get(chat, item.source)) is None:
            raise HandrailError(f"{item.name} is no longer kept. Ask the workflow for it again.")
        return content
    from handrail.engine.workflow_assembly import workflow_of
    from handrail.runners.workflow.download import fetch

    server = None
    with suppress(UsageError):  # signed out since; a public link works all the same
        server = (await workflow_of(engine.workspace, chat, caller)).endpoint
    return await fetch(item.source, server, caller)


def _changes(params: ConfigureWorkflow) -> dict[str, object]:
    given = {
        "url": params.address and checked_address(params.address, "workflow server"),
        "id": params.workflow_id and params.workflow_id.strip(),
        "webhook_path": params.webhook_path and params.webhook_path.strip(),
        "streaming": params.streaming,
        "timeout": params.timeout,
    }
    if given["webhook_path"] and given["id"] is None:
        given["id"] = ""  # or the path would count for nothing
    changes: dict[str, object] = {k: v for k, v in given.items() if v is not None}
    try:
        msgspec.convert({k: v for k, v in changes.items() if v != ""}, WorkflowSettings)
    except msgspec.ValidationError:
        raise UsageError(f"{_LIMITS} Nothing was saved.") from None
    return changes


async def _setup(caller: Caller) -> WorkflowSetup:
    chosen, address = caller.settings.workflow, own_address(caller.settings)
    has_key = bool(address and await key_for(address, caller, WORKFLOW_KEY))
    return WorkflowSetup(
        address, chosen.id, chosen.webhook_path, chosen.streaming, chosen.timeout, has_key
    )
