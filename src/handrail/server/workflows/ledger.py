"""A run's checkpoints. Only the server that took the run last can write them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select, update
from sqlalchemy.orm import undefer

from handrail.policy.redaction import Redactor
from handrail.server.accounts.tables import Membership
from handrail.server.database import now, upsert
from handrail.server.hosted.secrecy import redactor_for
from handrail.server.hosted.writers import Writers
from handrail.server.services import Services
from handrail.server.workflows.events import news_of
from handrail.server.workflows.following import node_runs
from handrail.server.workflows.patience import patiently
from handrail.server.workflows.step import Branch
from handrail.server.workflows.tables import NodeRun, NodeStatus, Run, RunStatus

_IS_HELD = (Run.id == bindparam("run")) & (Run.epoch == bindparam("held"))
_FENCE = update(Run).where(_IS_HELD)
_IS_MEMBER = select(Membership.id).filter_by(org_id=Run.org_id, user_id=Run.user_id).exists()
_STANDING = select(Run.stop_reason, _IS_MEMBER.label("is_member")).where(_IS_HELD)


class Lost(Exception):
    """The run is another server's now, or deleted."""


@dataclass
class NodeState:
    node: str
    type: str
    status: NodeStatus
    started_revision: int
    started_at: datetime
    ended_at: datetime | None = None
    branch: Branch | None = None
    error: str | None = None
    output: bytes | None = None
    said: bytes | None = None


class Ending(NamedTuple):
    status: RunStatus
    error: str | None = None
    failed_node: str | None = None
    output: bytes | None = None


_COLUMNS = [field.name for field in fields(NodeState)]


@dataclass
class Ledger:
    services: Services
    run: Run
    found: list[NodeState]  # what earlier holders left
    redactor: Redactor
    put: Any  # the statement that writes a node

    @property
    def next_revision(self) -> int:
        return self.run.revision + 1

    async def write(
        self, nodes: Sequence[NodeState], on_disk: bool, ending: Ending | None = None
    ) -> None:
        """Any write outlasts this process. One `on_disk` outlasts a crash of the database too."""
        run, revision, db = self.run, self.next_revision, self.services.db
        rows = [{"run_id": run.id, "revision": revision, **vars(node)} for node in nodes]
        fence = {"run": run.id, "held": run.epoch, "revision": revision}
        if ending:
            fence |= {"ended_at": now(), **ending._asdict()}

        def work(connection: Connection) -> bool:
            is_held = connection.execute(_FENCE, fence).rowcount == 1
            if is_held and rows:
                connection.execute(self.put, rows)
            if is_held and ending:  # those that a stop or a takeover left without an outcome
                left = update(NodeRun).filter_by(run_id=run.id, status="running")
                connection.execute(
                    left.values(status="canceled", ended_at=now(), revision=revision)
                )
            return is_held

        async def transact() -> bool:
            if not on_disk:
                return await db.shortcuts.hurried(work)
            async with self.services.the(Writers):
                return await db.shortcuts.durable(work)

        if not await patiently(transact):
            raise Lost
        run.revision = revision
        await self.services.bus.publish(news_of(run.id), str(revision))

    async def stop_reason(self) -> str | None:
        shortcuts, run = self.services.db.shortcuts, self.run
        found = await patiently(lambda: shortcuts.first(_STANDING, run=run.id, held=run.epoch))
        if found is None:
            raise Lost
        return found.stop_reason if found.is_member else "Its member left the organization."

    async def exists(self) -> bool:
        query = select(Run.id).filter_by(id=self.run.id)
        return bool(await patiently(lambda: self.services.db.shortcuts.first(query)))


async def take(services: Services, run_id: str) -> Ledger | None:
    """None if the run is over."""
    taking = update(Run).filter_by(id=run_id, status="running").values(epoch=Run.epoch + 1)
    whole = taking.returning(Run).options(undefer(Run.graph), undefer(Run.call))

    async def transact() -> Ledger | None:
        async with services.the(Writers), services.db.transaction() as db:
            if (run := await db.scalar(whole)) is None:
                return None
            rows = await node_runs(db, run_id) if run.revision else ()
            found = [NodeState(*(getattr(row, name) for name in _COLUMNS)) for row in rows]
            put = upsert(db, NodeRun)
            newer = {name: put.excluded[name] for name in ["revision", *_COLUMNS[2:]]}
            put = put.on_conflict_do_update(index_elements=["run_id", "node"], set_=newer)
            return Ledger(services, run, found, await redactor_for(services, db, run.org_id), put)

    return await patiently(transact)
