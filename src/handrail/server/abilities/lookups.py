"""What the routes and the tools of one agent have in common."""

from typing import TypeVar

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import undefer_group

from handrail.server.abilities.tables import Switches
from handrail.server.accounts.tables import Membership
from handrail.server.database import Record, lock
from handrail.server.errors import Refusal, not_found
from handrail.server.hosted.tables import Agent

R = TypeVar("R", bound=Record)
OF_AN_AGENT = "/api/orgs/{org}/agents/{agent}"


async def membership_of(db: AsyncSession, org_id: str, user_id: str) -> str:
    found = await db.scalar(select(Membership.id).filter_by(org_id=org_id, user_id=user_id))
    if found is None:
        raise Refusal(403, "You are no longer a member of the organization. Ask an admin.")
    return found


async def switches_of(db: AsyncSession, agent_id: str) -> Switches:
    defaults = Switches(agent_id=agent_id, searches_web=True, shares_workspace=False)
    return await db.get(Switches, agent_id) or defaults


async def part_of(db: AsyncSession, agent: Agent, table: type[R], id: str, what: str) -> R:
    query = select(table).filter_by(id=id, agent_id=agent.id).options(undefer_group("content"))
    if (row := await db.scalar(query)) is None:
        raise not_found(what)
    return row


async def check_room(
    db: AsyncSession, agent_id: str, table: type[Record], most: int, **alike: object
) -> None:
    await lock(db, Agent, agent_id)
    counted = select(func.count()).select_from(table).filter_by(agent_id=agent_id, **alike)
    if (await db.scalar(counted) or 0) >= most:
        raise Refusal(409, f"There are {most} {table.__tablename__} already. Delete one first.")


async def check_name(
    db: AsyncSession, agent_id: str, table: type[Record], name: str, id: str
) -> None:
    """`id` is that of the row which is to have the name, if it exists."""
    if await db.scalar(select(table.id).filter_by(agent_id=agent_id, name=name)) not in (None, id):
        raise Refusal(409, f"The name {name} is taken. Choose another, or edit that one.")
