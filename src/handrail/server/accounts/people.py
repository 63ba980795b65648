"""Finding and making users and organizations."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.accounts.tables import AuditEntry, Membership, Organization, User
from handrail.server.errors import Refusal


async def user_by_email(db: AsyncSession, email: str) -> User | None:
    return await db.scalar(select(User).filter_by(email=email, realm=""))


def require_ordinary(user: User, deed: str) -> None:
    """An organization's admins can sign in as any account that its provider vouches for."""
    if user.realm:
        message = (
            f"An account from an organization's single sign-on cannot {deed}. "
            "That takes an account with a password, or from Google."
        )
        raise Refusal(403, message, "confined_account")


async def has_users(db: AsyncSession) -> bool:
    return await db.scalar(select(User.id).limit(1)) is not None


async def add_user(db: AsyncSession, user: User) -> User:
    if await user_by_email(db, user.email):
        raise Refusal(409, f"{user.email} has an account. Sign in to it first.", "has_account")
    db.add(user)
    await db.flush()
    return user


async def found_organization(db: AsyncSession, owner: User, name: str) -> Organization:
    require_ordinary(owner, "create an organization")
    made = Organization(name=name)
    db.add(made)
    await db.flush()
    db.add(Membership(org_id=made.id, user_id=owner.id, role="owner"))
    db.add(
        AuditEntry(org_id=made.id, actor=owner.email, action="organization.created", target=name)
    )
    return made
