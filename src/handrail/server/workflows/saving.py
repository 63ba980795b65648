"""Each save is a new version. What would not run is refused."""

from sqlalchemy import delete, func, select, update
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import undefer

from handrail.server.access import Actor
from handrail.server.accounts.tables import Organization
from handrail.server.audit import audit
from handrail.server.database import lock, new_id, now
from handrail.server.errors import Refusal, not_found
from handrail.server.services import Services
from handrail.server.workflows.checking import GraphProblem, require_sound
from handrail.server.workflows.graph import Document, Graph
from handrail.server.workflows.tables import Workflow, WorkflowVersion

_MOST_WORKFLOWS = 200
_VERSIONS_KEPT = 100


async def create(db: AsyncSession, services: Services, actor: Actor, new: Document) -> Workflow:
    await _require_fit(db, services, actor, new.graph, None)
    await lock(db, Organization, actor.org_id)
    theirs = select(func.count(Workflow.id)).filter_by(org_id=actor.org_id)
    if (await db.execute(theirs)).scalar_one() >= _MOST_WORKFLOWS:
        raise Refusal(409, f"There are {_MOST_WORKFLOWS} workflows already. Delete one first.")
    db.add(workflow := Workflow(id=new_id(), org_id=actor.org_id, version=1, **_columns(new)))
    await db.flush()
    _add_version(db, actor, workflow, new)
    audit(db, actor, "workflow.created", new.name)
    return workflow


async def save(
    db: AsyncSession, services: Services, actor: Actor, id: str, base: int, new: Document
) -> Workflow:
    """`base` is the version that the editor began with."""
    await _require_fit(db, services, actor, new.graph, id)
    untouched = update(Workflow).filter_by(id=id, version=base)
    changed = untouched.values(version=base + 1, updated=now(), **_columns(new))
    workflow: Workflow | None = await db.scalar(changed.returning(Workflow))
    if workflow is None:
        latest = await version_of(db, id)
        cause = f"{latest.author} has saved version {latest.version} since you opened this"
        raise Refusal(409, f"{cause}. Reload it, and make your change again.", "stale")
    _add_version(db, actor, workflow, new)
    old = WorkflowVersion.version <= workflow.version - _VERSIONS_KEPT
    await db.execute(delete(WorkflowVersion).filter_by(workflow_id=id).where(old))
    audit(db, actor, "workflow.changed", f"{new.name}, version {workflow.version}")
    return workflow


async def version_of(db: AsyncSession, id: str, version: int | None = None) -> WorkflowVersion:
    """By default the latest."""
    query = select(WorkflowVersion).filter_by(workflow_id=id)
    if version is not None:
        query = query.filter_by(version=version)
    query = query.options(undefer(WorkflowVersion.graph)).order_by(WorkflowVersion.version.desc())
    if (found := await db.scalar(query.limit(1))) is None:
        raise not_found("version of the workflow")
    return found


def document_of(version: WorkflowVersion) -> Document:
    graph = Graph.model_validate_json(version.graph)
    return Document(name=version.name, description=version.description, graph=graph)


async def path_problems(
    db: AsyncSession, org_id: str, graph: Graph, id: str | None
) -> list[GraphProblem]:
    """`id` is of the workflow that the graph is for."""
    for trigger in graph.triggers[:1]:
        same = select(Workflow.name).filter_by(org_id=org_id, webhook_path=trigger.path)
        if other := await db.scalar(same.where(Workflow.id != id)):
            message = f'The workflow "{other}" has this path already. Choose another, or none.'
            return [GraphProblem(node=trigger.id, message=message)]
    return []


async def _require_fit(
    db: AsyncSession, services: Services, actor: Actor, graph: Graph, id: str | None
) -> None:
    await require_sound(services, db, actor.org_id, graph)
    for problem in await path_problems(db, actor.org_id, graph, id):
        raise problem.refusal()


def _columns(new: Document) -> dict[str, object]:
    trigger = new.graph.triggers[0]
    reached = {"webhook_path": trigger.path or None, "is_tool": trigger.mcp_tool}
    return {"name": new.name, "description": new.description, **reached}


def _add_version(db: AsyncSession, actor: Actor, workflow: Workflow, new: Document) -> None:
    db.add(
        WorkflowVersion(
            workflow_id=workflow.id,
            version=workflow.version,
            author=actor.email,
            name=new.name,
            description=new.description,
            graph=new.graph.packed(),
        )
    )
