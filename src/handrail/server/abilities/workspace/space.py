"""One turn's workspace: its tools, and the rules for what they are about to do."""

import asyncio
import os

from handrail.gate.judge import RefusedError
from handrail.protocol.effects import Place, ReadPath, RunCommand, WriteFile
from handrail.protocol.errors import HandrailError
from handrail.server.abilities.tables import Folder
from handrail.server.abilities.workspace.bench import bench_for
from handrail.server.abilities.workspace.commands import Commands
from handrail.server.abilities.workspace.folders import Folders
from handrail.server.abilities.workspace.jail import INSIDE
from handrail.server.abilities.workspace.usage import Tally
from handrail.server.database import upsert
from handrail.server.hosted.turn import Turn
from handrail.tools import edit_file, job, list_files, read_file, search_files, write_file
from handrail.tools.base import AnyTool, Plan

_MISSING = (
    "This node does not have the workspace's earlier files. "
    "The operator must give all nodes the same workspaces folder."
)


class Space:
    def __init__(self, turn: Turn, membership_id: str | None) -> None:
        """With no member, it is the one that all members share."""
        self._turn, self._membership_id = turn, membership_id
        self._folders = turn.services.the(Folders)
        self._path = self._folders.path(turn.agent.id, membership_id)
        self._opening, self._is_open = asyncio.Lock(), False
        self._tally = Tally(self._path, self._folders.bounds)
        self.bench = bench_for(turn, self._path, self._folders.jail)

    @property
    def instructions(self) -> str:
        who = "only this user's chats" if self._membership_id else "all team members' chats"
        commands = (
            f"Commands run in bash with no network, for at most {self._folders.bounds.seconds:g} "
            "s, and only the workspace outlasts them. Jobs end with your reply."
            if self._folders.may_run
            else "You cannot run commands."
        )
        return f"Your workspace is {INSIDE}, on a server; {who} can read it. {commands}"

    def tools(self) -> list[AnyTool]:
        tools = [m.TOOL for m in (read_file, list_files, search_files, edit_file, write_file)]
        if self._folders.jail and self._folders.may_run:
            commands = Commands(self._folders.jail, self._folders.bounds, self.bench.jobs)
            self._turn.closing.push_async_callback(commands.close)
            tools += [commands.tool, job.TOOL]
        return tools

    async def admit(self, plan: Plan) -> None:
        """Nobody is asked: what stays in the workspace is allowed, and nothing else."""
        effect = plan.effect
        if isinstance(effect, ReadPath | WriteFile | RunCommand):
            self._check(effect.cwd if isinstance(effect, RunCommand) else effect.place)
            await self._open()
        if isinstance(effect, RunCommand):
            self._tally.forget()
        if isinstance(effect, WriteFile):
            assert effect.change.after
            before, after = effect.change.before, plan.blobs[effect.change.after.digest]
            await self._check_room(len(plan.blobs[before.digest]) if before else None, len(after))

    def _check(self, place: Place) -> None:
        if place.folder is None:  # where it leads is not told
            text = f"Denied. That is outside the workspace. Use a path within {INSIDE}."
            raise RefusedError("denied", "outside the workspace", text)
        for spelling in (place.path, place.named):
            if objection := self.bench.privacy.objection(spelling):
                raise RefusedError("denied", "excluded", f"Denied. {place.shown} {objection}")

    async def _check_room(self, before: int | None, after: int) -> None:
        if before is not None and after <= before:
            return
        is_changing = any(job.running for job in self.bench.jobs.listed())
        excess = await self._tally.add(before, after)
        if is_changing:
            self._tally.forget()
        if excess:
            raise HandrailError(f"Nothing was written: with it {excess}. Make room first.")

    async def _open(self) -> None:
        """Most turns touch no file, so they make no folder."""
        async with self._opening:
            if self._is_open:
                return
            async with self._turn.services.db.transaction() as db:
                row = upsert(db, Folder).values(
                    name=os.path.basename(self._path),
                    agent_id=self._turn.agent.id,
                    membership_id=self._membership_id,
                    is_shared=self._membership_id is None,
                )
                is_new = await db.scalar(row.on_conflict_do_nothing().returning(Folder.name))
                was_there = os.path.isdir(self._path)
                os.makedirs(self._path, exist_ok=True)
            if not (is_new or was_there):
                self._turn.journal.notice(_MISSING, "warning")
            self._is_open = True
