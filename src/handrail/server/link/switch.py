"""The Editor access switch of an agent."""

from typing import Literal

from fastapi import APIRouter
from sqlalchemy import select, update

from handrail.server.access import Admin, RecentAdmin
from handrail.server.audit import audit
from handrail.server.hosted.finding import agent_of
from handrail.server.hosted.tables import Chat, TurnRecord
from handrail.server.link.standing import TURNED_OFF, topic_of
from handrail.server.link.tables import EditorLink
from handrail.server.services import Db, Shared
from handrail.server.shapes import Body, Id, View

router = APIRouter(prefix="/api/orgs/{org}/agents/{agent}/editor-access", tags=["agents"])


class EditorAccessConfirmation(Body):
    """The agent may then read, edit and run commands in the folders of members who choose it."""

    confirm: Literal[True]


class EditorAccess(View):
    editor_access: bool


@router.put("")
async def turn_editor_access_on(
    actor: RecentAdmin, agent: Id, _: EditorAccessConfirmation, db: Db
) -> EditorAccess:
    row = await agent_of(db, actor.org_id, agent)
    if not row.editor_access:
        row.editor_access = True
        audit(db, actor, "agent.editor_access_on", row.name)
    return EditorAccess.model_validate(row)


@router.delete("")
async def turn_editor_access_off(actor: Admin, agent: Id, db: Db, services: Shared) -> EditorAccess:
    """Replies under way lose the editor, and turning it on again does not give it back."""
    row = await agent_of(db, actor.org_id, agent)
    if row.editor_access:
        row.editor_access = False
        audit(db, actor, "agent.editor_access_off", row.name)
    await db.flush()
    at_work = select(TurnRecord.command_id).join(Chat, Chat.running_turn == TurnRecord.id)
    links = update(EditorLink).where(
        EditorLink.id.in_(at_work.where(Chat.agent_id == row.id)), EditorLink.closed.is_(None)
    )
    closed = (await db.scalars(links.values(closed=TURNED_OFF).returning(EditorLink.id))).all()
    await db.commit()
    for link in closed:
        await services.bus.publish(topic_of(link))
    return EditorAccess(editor_access=False)
