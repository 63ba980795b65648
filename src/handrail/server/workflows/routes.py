"""An organization's workflows and their versions. Admins edit them, and members read them."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import Field
from sqlalchemy import select

from handrail.server.access import Admin, Member, owned
from handrail.server.audit import audit
from handrail.server.services import Db, Shared
from handrail.server.shapes import Id, Page, Paging, View
from handrail.server.workflows import saving
from handrail.server.workflows.graph import Document, Graph
from handrail.server.workflows.tables import Workflow, WorkflowVersion

router = APIRouter(prefix="/api/orgs/{org}/workflows", tags=["workflows"])


class WorkflowChange(Document):
    base_version: Annotated[int, Field(ge=1, le=10**9)]


class WorkflowSummary(View):
    id: str
    name: str
    description: str
    version: int
    webhook_path: str | None
    updated: datetime


class WorkflowView(WorkflowSummary):
    graph: Graph


class VersionSummary(View):
    version: int
    author: str
    created_at: datetime


def view_of(workflow: Workflow, graph: Graph) -> WorkflowView:
    return WorkflowView(**vars(WorkflowSummary.model_validate(workflow)), graph=graph)


@router.get("")
async def list_workflows(actor: Member, db: Db, paging: Paging) -> Page[WorkflowSummary]:
    query = select(Workflow).filter_by(org_id=actor.org_id)
    ordered = query.order_by(Workflow.created_at, Workflow.id)
    return await paging.of(db, ordered, WorkflowSummary.model_validate)


@router.post("", status_code=201)
async def create_workflow(actor: Admin, body: Document, db: Db, services: Shared) -> WorkflowView:
    """It takes an exported file as it is."""
    return view_of(await saving.create(db, services, actor, body), body.graph)


@router.get("/{workflow}")
async def read_workflow(actor: Member, workflow: Id, db: Db) -> WorkflowView:
    row = await owned(db, Workflow, workflow, actor, "workflow")
    return view_of(row, saving.document_of(await saving.version_of(db, row.id, row.version)).graph)


@router.put("/{workflow}")
async def save_workflow(
    actor: Admin, workflow: Id, body: WorkflowChange, db: Db, services: Shared
) -> WorkflowView:
    """Refused as `stale` unless `base_version` is the latest. Runs under way keep theirs."""
    await owned(db, Workflow, workflow, actor, "workflow")
    saved = await saving.save(db, services, actor, workflow, body.base_version, body)
    return view_of(saved, body.graph)


@router.delete("/{workflow}", status_code=204)
async def delete_workflow(actor: Admin, workflow: Id, db: Db) -> None:
    """With its versions and runs. Those under way stop."""
    await db.delete(row := await owned(db, Workflow, workflow, actor, "workflow"))
    audit(db, actor, "workflow.deleted", row.name)


@router.get("/{workflow}/versions")
async def list_versions(
    actor: Member, workflow: Id, db: Db, paging: Paging
) -> Page[VersionSummary]:
    await owned(db, Workflow, workflow, actor, "workflow")
    query = select(WorkflowVersion).filter_by(workflow_id=workflow)
    ordered = query.order_by(WorkflowVersion.version.desc())
    return await paging.of(db, ordered, VersionSummary.model_validate)


@router.get("/{workflow}/versions/{version}")
async def read_version(
    actor: Member, workflow: Id, version: Annotated[int, Path(ge=1, le=10**9)], db: Db
) -> Document:
    """To go back to it, save it."""
    await owned(db, Workflow, workflow, actor, "workflow")
    return saving.document_of(await saving.version_of(db, workflow, version))
