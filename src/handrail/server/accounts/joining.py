"""The invited person's side of an invitation."""

from fastapi import APIRouter, Response
from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.access import Anyone, InBrowser
from handrail.server.accounts.credentials import start_session
from handrail.server.accounts.hashing import Hashing, NewPassword
from handrail.server.accounts.people import add_user, require_ordinary
from handrail.server.accounts.profile import OrganizationView
from handrail.server.accounts.tables import (
    AuditEntry,
    Invitation,
    Membership,
    Organization,
    Role,
    User,
)
from handrail.server.accounts.tokens import LinkToken, spent_link
from handrail.server.database import now
from handrail.server.errors import Refusal
from handrail.server.rates import limit
from handrail.server.services import Db, Shared
from handrail.server.shapes import Name, View
from handrail.server.vault import digest

router = APIRouter(prefix="/api/invitations", tags=["account"])


class InvitationPreview(View):
    org_id: str
    organization: str
    email: str
    role: Role


class Registration(LinkToken):
    name: Name
    password: NewPassword


@router.post("/preview")
async def preview_invitation(_: Anyone, body: LinkToken, db: Db) -> InvitationPreview:
    found = await open_invitation(db, digest(body.token))
    name = (await db.get_one(Organization, found.org_id)).name
    return InvitationPreview(
        org_id=found.org_id, organization=name, email=found.email, role=found.role
    )


@router.post("/accept")
async def accept_invitation(caller: InBrowser, body: LinkToken, db: Db) -> OrganizationView:
    invitation = await open_invitation(db, digest(body.token))
    return await join(db, invitation, await db.get_one(User, caller.user_id))


@router.post("/register")
async def register_by_invitation(
    _: Anyone, body: Registration, services: Shared, db: Db, response: Response
) -> OrganizationView:
    invitation = await open_invitation(db, digest(body.token))
    await db.commit()  # gives the connection back while the hash waits its turn
    await limit(services, f"registration by {invitation.id}", 10)
    hashed = await services.the(Hashing).hash(body.password)
    user = await add_user(db, User(email=invitation.email, name=body.name, password_hash=hashed))
    start_session(db, services.options, response, user.id)
    return await join(db, invitation, user)


async def open_invitation(db: AsyncSession, token_digest: str) -> Invitation:
    live = select(Invitation).where(Invitation.expires_at > now())
    if (found := await db.scalar(live.filter_by(digest=token_digest))) is None:
        raise spent_link()
    return found


async def join(db: AsyncSession, invitation: Invitation, user: User) -> OrganizationView:
    if user.email != invitation.email:
        message = f"This invitation is for {invitation.email}. Sign out, and open it again."
        raise Refusal(403, message, "other_account")
    if invitation.org_id != user.realm:
        require_ordinary(user, "join another organization")
    if invitation.role == "owner":
        require_ordinary(user, "be an owner")
    if not await db.scalar(delete(Invitation).filter_by(id=invitation.id).returning(Invitation.id)):
        raise spent_link()
    org_id, role = invitation.org_id, invitation.role
    user.email_verified |= invitation.mailed
    db.add(Membership(org_id=org_id, user_id=user.id, role=role))
    db.add(AuditEntry(org_id=org_id, actor=user.email, action="member.joined", target=role))
    name = (await db.get_one(Organization, org_id)).name
    return OrganizationView(id=org_id, name=name, role=role)
