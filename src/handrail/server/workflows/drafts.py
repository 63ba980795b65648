"""Graphs that are not saved: checking one, and reading and writing workflow files."""

import json
import re
from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import Base64Bytes, Field, ValidationError
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.access import Admin, Member, owned
from handrail.server.errors import Refusal
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Body, Id, View
from handrail.server.workflows import saving
from handrail.server.workflows.checking import GraphProblem, problems_of
from handrail.server.workflows.graph import Document, Graph
from handrail.server.workflows.tables import Workflow

router = APIRouter(prefix="/api/orgs/{org}/workflows", tags=["workflows"])
MOST_FILE_BYTES = 4_000_000  # indented, and as UTF-16


class GraphDraft(Body):
    graph: Graph
    workflow: Id | None = None  # which it is a draft of


class GraphCheck(View):
    problems: list[GraphProblem]


class WorkflowFile(Body):
    content: Annotated[Base64Bytes, Field(max_length=MOST_FILE_BYTES)]


class ImportedWorkflow(GraphCheck):
    document: Document


@router.post("/check")
async def check_graph(actor: Admin, body: GraphDraft, db: Db, services: Shared) -> GraphCheck:
    """All that saving would refuse."""
    if body.workflow:
        await owned(db, Workflow, body.workflow, actor, "workflow")
    problems = await _problems(services, db, actor.org_id, body.graph, body.workflow)
    return GraphCheck(problems=problems)


@router.post("/import")
async def import_workflow(
    actor: Admin, body: WorkflowFile, db: Db, services: Shared
) -> ImportedWorkflow:
    """It saves nothing, so that a file which names another server's models can be corrected."""
    document = _read(body.content)
    problems = await _problems(services, db, actor.org_id, document.graph, None)
    return ImportedWorkflow(document=document, problems=problems)


@router.get("/{workflow}/export", response_model=Document)
async def export_workflow(actor: Member, workflow: Id, db: Db) -> Response:
    await owned(db, Workflow, workflow, actor, "workflow")
    document = saving.document_of(await saving.version_of(db, workflow))
    name = "-".join(re.findall("[a-z0-9]+", document.name.lower())) or "workflow"
    return Response(
        document.model_dump_json(indent=2, exclude_none=True) + "\n",
        media_type="application/json",
        headers={"Content-Disposition": f'attachment; filename="{name}.json"'},
    )


async def _problems(
    services: Services, db: AsyncSession, org_id: str, graph: Graph, id: str | None
) -> list[GraphProblem]:
    found = [problem async for problem in problems_of(services, db, org_id, graph)]
    return found + await saving.path_problems(db, org_id, graph, id)


def _read(content: bytes) -> Document:
    try:
        return Document.model_validate(json.loads(content))  # which knows BOMs and UTF-16
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:100] or "its top"
        cause = f"is no Handrail workflow: {place}: {first['msg'].removeprefix('Value error, ')}"
    except UnicodeDecodeError:
        raise Refusal(422, "The file is not Unicode. Save it as UTF-8.", "invalid") from None
    except (ValueError, RecursionError) as error:
        cause = f"is not JSON: {error}"
    raise Refusal(422, f"The file {cause:.400}. Correct it, or export it again.", "invalid")
