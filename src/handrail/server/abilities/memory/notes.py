"""Who sees which notes, and how many there may be."""

from sqlalchemy import Select, select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.abilities.lookups import check_room
from handrail.server.abilities.tables import Memory

MAX_CHARACTERS = 2000
MAX_NOTES = 500  # of one member, and again of shared ones


def visible(agent_id: str, membership_id: str) -> Select[Memory]:
    """The shared ones first, and then the newest."""
    is_shared = Memory.membership_id.is_(None)
    query = select(Memory).filter_by(agent_id=agent_id)
    query = query.where(is_shared | (Memory.membership_id == membership_id))
    return query.order_by(is_shared.desc(), Memory.updated.desc(), Memory.id)


async def add(db: AsyncSession, agent_id: str, membership_id: str | None, text: str) -> Memory:
    same = select(Memory).filter_by(agent_id=agent_id, membership_id=membership_id, text=text)
    if (note := await db.scalar(same)) is None:
        await check_room(db, agent_id, Memory, MAX_NOTES, membership_id=membership_id)
        db.add(note := Memory(agent_id=agent_id, membership_id=membership_id, text=text))
        await db.flush()
    return note
