"""An organization's agents. Admins manage them, and every member can use them."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.access import Admin, Member
from handrail.server.audit import audit
from handrail.server.bus import GONE
from handrail.server.errors import Refusal
from handrail.server.gateway.catalog import find_model
from handrail.server.hosted.batches import LOOK
from handrail.server.hosted.finding import agent_of
from handrail.server.hosted.tables import Agent
from handrail.server.services import Db, Shared
from handrail.server.shapes import Body, Id, Line, Name, Page, Paging, Text, View

router = APIRouter(prefix="/api/orgs/{org}/agents", tags=["agents"])
Instructions = Annotated[Text, Field(max_length=50_000)]


class NewAgent(Body):
    name: Name
    instructions: Instructions = ""
    model: Line


class AgentChange(Body):
    name: Name | None = None
    instructions: Instructions | None = None
    model: Line | None = None


class AgentView(View):
    id: str
    name: str
    instructions: str
    model: str
    editor_access: bool


@router.get("")
async def list_agents(
    actor: Member, db: Db, paging: Paging, editor_access: bool | None = None
) -> Page[AgentView]:
    query = select(Agent).filter_by(org_id=actor.org_id).order_by(Agent.created_at, Agent.id)
    if editor_access is not None:
        query = query.filter_by(editor_access=editor_access)
    return await paging.of(db, query, AgentView.model_validate)


@router.post("", status_code=201)
async def create_agent(actor: Admin, body: NewAgent, db: Db) -> AgentView:
    await _require_model(db, actor.org_id, body.model)
    db.add(agent := Agent(org_id=actor.org_id, **body.model_dump()))
    audit(db, actor, "agent.created", agent.name)
    await db.flush()
    return AgentView.model_validate(agent)


@router.get("/{agent}")
async def read_agent(actor: Member, agent: Id, db: Db) -> AgentView:
    return AgentView.model_validate(await agent_of(db, actor.org_id, agent))


@router.patch("/{agent}")
async def change_agent(actor: Admin, agent: Id, body: AgentChange, db: Db) -> AgentView:
    """It holds from each chat's next message."""
    row = await agent_of(db, actor.org_id, agent)
    if body.model is not None and body.model != row.model:
        await _require_model(db, actor.org_id, body.model)
    for name, value in body.model_dump(exclude_none=True).items():
        setattr(row, name, value)
    audit(db, actor, "agent.changed", row.name)
    return AgentView.model_validate(row)


@router.delete("/{agent}", status_code=204)
async def delete_agent(actor: Admin, agent: Id, db: Db, services: Shared) -> None:
    """With every member's chats with it."""
    row = await agent_of(db, actor.org_id, agent)
    await db.delete(row)
    audit(db, actor, "agent.deleted", row.name)
    await db.commit()
    await services.bus.publish(LOOK)
    await services.bus.publish(GONE)


async def _require_model(db: AsyncSession, org_id: str, model: str) -> None:
    if await find_model(db, org_id, model) is None:
        message = "The organization has not enabled that model. Enable it, or choose another."
        raise Refusal(422, message, "invalid")
