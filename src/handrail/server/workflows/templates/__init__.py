"""Workflows to begin from. Each is a document, written in TOML for the sake of its long texts."""

import tomllib
from importlib.resources import files

from fastapi import APIRouter

from handrail.server.access import SignedIn
from handrail.server.workflows.graph import Document

_IDS = ["vscode-coding-agent", "code-review", "question-router", "mcp-tool"]
router = APIRouter(tags=["workflows"])


class WorkflowTemplate(Document):
    id: str


@router.get("/api/workflow-templates")
async def list_workflow_templates(_: SignedIn) -> list[WorkflowTemplate]:
    """To use one, save its name, description and graph as a new workflow."""
    texts = {id: (files(__name__) / f"{id}.toml").read_text("utf-8") for id in _IDS}
    return [WorkflowTemplate(id=id, **tomllib.loads(text)) for id, text in texts.items()]
