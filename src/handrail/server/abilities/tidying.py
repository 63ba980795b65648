"""Removes what the database cannot, when an agent or a member goes: folders and schedules."""

import asyncio
import logging
import os

from handrail.server.abilities.routines.schedules import match_routines
from handrail.server.abilities.workspace.folders import Folders, abandoned, remove
from handrail.server.background import nudged
from handrail.server.bus import GONE
from handrail.server.services import Services

_ROUND_SECONDS = 60
log = logging.getLogger(__name__)


async def keep_tidy(services: Services) -> None:
    root = services.the(Folders).root
    with services.bus.subscribe(GONE) as calls:
        while True:
            await nudged(calls, _ROUND_SECONDS)
            try:
                for name in await abandoned(services.db):
                    if os.path.isdir(path := os.path.join(root, name)):
                        await asyncio.to_thread(remove, path)
                await match_routines(services.db)
            except Exception:
                log.exception("Workspaces and schedules could not be tidied; trying again soon.")
