"""The workspaces in the data folder, and whether this node can run commands in them."""

import logging
import os
import shutil
import subprocess
import sys
from datetime import timedelta

from sqlalchemy import delete, select, update

from handrail.protocol.errors import HandrailError
from handrail.server.abilities.tables import Folder
from handrail.server.abilities.workspace.commands import probe
from handrail.server.abilities.workspace.jail import Bounds, Jail
from handrail.server.database import Database, now
from handrail.server.options import PREFIX, Options

_REMOVED_AGAIN_FOR = timedelta(hours=1)  # a turn that is being stopped may still write there
log = logging.getLogger(__name__)


class Folders:
    def __init__(self, options: Options) -> None:
        self.root = str(options.data / "workspaces")
        os.makedirs(self.root, 0o700, exist_ok=True)
        self.root = os.path.realpath(self.root)  # it may be a link to shared storage
        self.bounds = Bounds(
            options.workspace_mib << 20, options.command_seconds, options.command_memory_mib << 20
        )
        self.jail: Jail | None = None
        self.run_problem = ""
        try:
            private = (options.data, self.root, os.path.realpath(os.path.expanduser("~")))
            self.jail = Jail(list(map(str, private)))
            probe(self.jail, self.bounds, self.root)
        except HandrailError as error:
            self.jail = None
            self.run_problem = (
                f"Commands are off, as bubblewrap cannot confine them: {error} It needs version "
                "0.8 or later, and leave to make user namespaces. See docs/hosted-agents.md."
            )
            log.warning(self.run_problem)
        self.may_run = self.jail is not None and options.commands
        if not options.commands:
            self.run_problem = f"The operator has turned commands off with {PREFIX}COMMANDS."

    def path(self, agent_id: str, membership_id: str | None) -> str:
        return os.path.join(self.root, f"{agent_id}-{membership_id or 'shared'}")


def remove(path: str) -> None:
    if sys.platform == "linux":
        # A command may have left folders that are closed, or too deep for Python's recursion.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, "--", path], stderr=subprocess.DEVNULL)
    else:
        shutil.rmtree(path, ignore_errors=True)


async def abandoned(database: Database) -> list[str]:
    """The names of the folders whose agent or member has gone."""
    is_abandoned = Folder.agent_id.is_(None) | (Folder.membership_id.is_(None) & ~Folder.is_shared)
    async with database.session() as db:
        names = list(await db.scalars(select(Folder.name).where(is_abandoned)))
    if names:
        async with database.transaction() as db:
            fresh = update(Folder).where(is_abandoned, Folder.removed_at.is_(None))
            await db.execute(fresh.values(removed_at=now()))
            await db.execute(delete(Folder).where(Folder.removed_at < now() - _REMOVED_AGAIN_FOR))
    return names
