"""Looks up what a caller may see. Anything else does not exist."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.errors import not_found
from handrail.server.hosted.tables import Agent, Chat


async def agent_of(db: AsyncSession, org_id: str, agent_id: str) -> Agent:
    if agent := await db.scalar(select(Agent).filter_by(id=agent_id, org_id=org_id)):
        return agent
    raise not_found("agent")


async def chat_of(db: AsyncSession, org_id: str, user_id: str, chat_id: str) -> Chat:
    if chat := await db.scalar(select(Chat).filter_by(id=chat_id, org_id=org_id, user_id=user_id)):
        return chat
    raise not_found("chat")
