"""Signs the user in to a team server, and out again."""

import asyncio
from collections.abc import Mapping

from handrail.engine.workspace import Workspace
from handrail.host.credentials import check_key, has_key_store
from handrail.host.settings import save_values
from handrail.models.port import Caller
from handrail.protocol.errors import HandrailError, UsageError
from handrail.protocol.methods.account import LoggedIn, LoggedOut, Selection
from handrail.team import directory
from handrail.team.address import checked_address
from handrail.team.client import RefusedError, TeamClient, endpoint_for
from handrail.team.keys import credential_name, key_for
from handrail.team.selection import address_in, select, selection_in


def address_to_use(typed: str | None, caller: Caller) -> str:
    if address := checked_address(typed) if typed else address_in(caller.settings):
        return address
    raise UsageError("No team server is set. Give its address: handrail login https://HOST")


async def sign_in(
    workspace: Workspace, env: Mapping[str, str], address: str, key: str, client_can_keep: bool
) -> LoggedIn:
    """Nothing is saved unless the server accepts the key."""
    check_key(key)
    try:
        user = await directory.user(TeamClient(endpoint_for(address, key, workspace.caller(env))))
    except RefusedError as refusal:
        if refusal.status != 401:
            raise
        raise UsageError(
            f"{address} does not accept that key. Make a new one at {address}/account."
        ) from None
    if workspace.caller(env).settings.team.url != address:
        save_values(workspace.config_file, {("team", "url"): address})
    name, key_store = credential_name(address), None
    if not client_can_keep or await asyncio.to_thread(has_key_store):
        key_store = await asyncio.to_thread(workspace.credentials.put, name, key)
    organizations = {each.id: each.named for each in user.organizations}
    selected = selection_in(workspace.store, workspace.caller(env).settings).organization
    if not (selected and selected.id in organizations):
        selected = user.organizations[0].named if len(organizations) == 1 else None
        select(workspace.store, address, Selection(selected))
    text = f"Signed in to {address} as {user.email}."
    to_keep = {} if key_store else {name: key}
    return LoggedIn(text, key_store, to_keep, len(organizations) > 1 and not selected)


async def sign_out(workspace: Workspace, env: Mapping[str, str]) -> LoggedOut:
    """The key leaves this machine even if the server cannot be told."""
    caller = workspace.caller(env)
    if not (address := address_in(caller.settings)):
        return LoggedOut("You were not signed in.", True)
    name = credential_name(address)
    # An editor may keep one key while the CLI has stored another.
    keys = {await key_for(address, caller), await asyncio.to_thread(caller.stored_key, name)}
    problems = [await _revoke(address, key, caller) for key in keys if key]
    await asyncio.to_thread(workspace.credentials.delete, name)
    select(workspace.store, address, Selection())
    if not problems:
        return LoggedOut("You were not signed in.", True)
    if problem := next(filter(None, problems), None):
        advice = f"Revoke it at {address}/account."
        return LoggedOut(f"Signed out, but the key is not revoked. {problem} {advice}", False)
    return LoggedOut(f"Signed out of {address}. The key is revoked.", True)


async def _revoke(address: str, key: str, caller: Caller) -> str | None:
    """Says what went wrong."""
    try:
        await directory.revoke_key(TeamClient(endpoint_for(address, key, caller)))
    except HandrailError as error:
        was_revoked = isinstance(error, RefusedError) and error.status == 401
        return None if was_revoked else str(error)
    return None
