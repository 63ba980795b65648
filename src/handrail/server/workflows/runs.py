"""Test runs and history. A run holds its member's code, so only they can open it."""

from datetime import datetime
from typing import Any

from fastapi import APIRouter
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.access import Actor, Member, owned
from handrail.server.accounts.tables import User
from handrail.server.audit import audit
from handrail.server.errors import not_found
from handrail.server.hosted.streams import EventStream
from handrail.server.services import Db, Shared
from handrail.server.shapes import Id, Page, Paging, View
from handrail.server.workflows.checking import require_sound
from handrail.server.workflows.control import start_run, stop_run
from handrail.server.workflows.following import node_runs
from handrail.server.workflows.graph import Graph
from handrail.server.workflows.step import Branch
from handrail.server.workflows.streams import frames
from handrail.server.workflows.tables import NodeStatus, Run, RunStatus, Trigger, Workflow
from handrail.server.workflows.values import Call, unpacked

router = APIRouter(prefix="/api/orgs/{org}/workflows/{workflow}/runs", tags=["workflows"])


class NewRun(Call):
    graph: Graph | None = None  # a draft to run instead of the latest version, for admins


class RunSummary(View):
    id: str
    status: RunStatus
    trigger: Trigger
    version: int | None  # null for a draft
    created_at: datetime
    ended_at: datetime | None
    failed_node: str | None
    error: str | None  # only of one's own
    member: str
    is_own: bool


class NodeRunView(View):
    node: str
    status: NodeStatus
    started_at: datetime
    ended_at: datetime | None
    branch: Branch | None
    error: str | None
    output: Any


class RunView(RunSummary):
    graph: Graph
    call: Call
    nodes: list[NodeRunView]
    output: Any


@router.post("", status_code=201)
async def run_workflow(
    actor: Member, workflow: Id, body: NewRun, db: Db, services: Shared
) -> RunSummary:
    """A test run is a real one: it calls models and services."""
    row = await owned(db, Workflow, workflow, actor, "workflow")
    if body.graph:
        actor.require("admin")
        await require_sound(services, db, actor.org_id, body.graph)
        audit(db, actor, "workflow.draft_run", row.name)
    await db.commit()
    call = Call(**{name: getattr(body, name) for name in Call.model_fields})
    id = await start_run(services, actor, row, call, "test", draft=body.graph)
    return _summary(await _run_of(db, actor, workflow, id), actor, actor.email)


@router.get("")
async def list_runs(actor: Member, workflow: Id, db: Db, paging: Paging) -> Page[RunSummary]:
    """The newest first. Admins also see how the runs of others went."""
    await owned(db, Workflow, workflow, actor, "workflow")
    query = select(Run).filter_by(workflow_id=workflow).order_by(Run.created_at.desc(), Run.id)
    if not actor.is_at_least("admin"):
        query = query.filter_by(user_id=actor.user_id)
    page = await paging.of(db, query, lambda run: run)
    people = select(User.id, User.email).where(User.id.in_({run.user_id for run in page.items}))
    emails = {person.id: person.email for person in await db.execute(people)}
    items = [_summary(run, actor, emails.get(run.user_id, "")) for run in page.items]
    return Page(items=items, next=page.next)


@router.get("/{run}")
async def read_run(actor: Member, workflow: Id, run: Id, db: Db) -> RunView:
    row = await _run_of(db, actor, workflow, run)
    await db.refresh(row, ["graph", "call", "output"])
    nodes = await node_runs(db, run)
    return RunView(
        **vars(_summary(row, actor, actor.email)),
        graph=Graph.model_validate_json(row.graph),
        call=unpacked(row.call),
        nodes=[NodeRunView(**node._asdict() | {"output": unpacked(node.output)}) for node in nodes],
        output=unpacked(row.output),
    )


@router.get("/{run}/events", response_class=EventStream)
async def follow_run(actor: Member, workflow: Id, run: Id, db: Db, services: Shared) -> EventStream:
    """The events of the webhook's stream, from the start of the run."""
    await _run_of(db, actor, workflow, run)
    return EventStream(frames(services, actor, run))


@router.post("/{run}/cancel", status_code=204)
async def cancel_run(actor: Member, workflow: Id, run: Id, db: Db, services: Shared) -> None:
    """One's own. An admin can cancel anybody's."""
    await _run_of(db, actor, workflow, run, of_anybody=actor.is_at_least("admin"))
    await db.commit()
    await stop_run(services, run, f"{actor.name} canceled the run.")


async def _run_of(
    db: AsyncSession, actor: Actor, workflow: str, id: str, of_anybody: bool = False
) -> Run:
    run = await owned(db, Run, id, actor, "run")
    if run.workflow_id != workflow or not (of_anybody or run.user_id == actor.user_id):
        raise not_found("run")
    return run


def _summary(run: Run, actor: Actor, member: str) -> RunSummary:
    is_own = run.user_id == actor.user_id
    error = run.error if is_own else None  # it can quote the member's input
    return RunSummary.model_validate(
        vars(run) | {"member": member, "is_own": is_own, "error": error}
    )
