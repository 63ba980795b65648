"""Where the key for a team or workflow server is found. Each key is good for one address only."""

import asyncio
from collections.abc import Mapping

from handrail.models.port import Caller
from handrail.rpc.places import short_name

TEAM_KEY, WORKFLOW_KEY = "team ", "workflow "


def credential_name(address: str, kind: str = TEAM_KEY) -> str:
    return kind + address


def as_variables(kept: Mapping[str, str]) -> dict[str, str]:
    """These keys, among those that an editor keeps. Commands get no HANDRAIL_ variable."""
    return {
        _variable(name): key
        for name, key in kept.items()
        if name.startswith((TEAM_KEY, WORKFLOW_KEY))
    }


async def key_for(address: str, caller: Caller, kind: str = TEAM_KEY) -> str | None:
    name = credential_name(address, kind)
    return caller.env.get(_variable(name)) or await asyncio.to_thread(caller.stored_key, name)


def _variable(name: str) -> str:
    return f"HANDRAIL_TEAM_{short_name(name).upper()}_TOKEN"
