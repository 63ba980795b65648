"""An organization's record of who did what."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.access import Actor, Caller
from handrail.server.accounts.tables import AuditEntry, Membership, User


def audit(db: AsyncSession, actor: Actor, action: str, target: str = "") -> None:
    """Written with the change itself, or not at all. `action` is like "member.removed"."""
    db.add(AuditEntry(org_id=actor.org_id, actor=actor.email, action=action, target=target))


async def audit_account(
    db: AsyncSession, who: Caller | User, action: str, target: str = ""
) -> None:
    """What happens to an account concerns each of its organizations."""
    user_id = who.id if isinstance(who, User) else who.user_id
    for org_id in await db.scalars(select(Membership.org_id).filter_by(user_id=user_id)):
        db.add(AuditEntry(org_id=org_id, actor=who.email, action=action, target=target))
