"""An admin's side of invitations."""

from datetime import datetime, timedelta

from fastapi import APIRouter
from sqlalchemy import select, update

from handrail.server.access import Admin, owned
from handrail.server.accounts.members import require_right_to_grant, take_turn
from handrail.server.accounts.tables import Invitation, Membership, Organization, Role, User
from handrail.server.audit import audit
from handrail.server.database import now
from handrail.server.errors import Refusal
from handrail.server.rates import limit
from handrail.server.services import Db, Shared
from handrail.server.shapes import Body, Email, Id, Page, Paging, View
from handrail.server.vault import digest, new_token

LIFE = timedelta(days=7)
INVITATIONS_OF_A_PERSON = 200  # in one window of rates.py

router = APIRouter(prefix="/api/orgs/{org}/invitations", tags=["organization"])


class InvitationRequest(Body):
    email: Email
    role: Role = "member"


class InvitationView(View):
    id: str
    email: str
    role: Role
    mailed: bool
    created_at: datetime
    expires_at: datetime


class NewInvitation(InvitationView):
    link: str | None  # if it was not mailed: for the admin to pass on, and shown this once


@router.get("")
async def list_invitations(actor: Admin, db: Db, paging: Paging) -> Page[InvitationView]:
    query = select(Invitation).filter_by(org_id=actor.org_id).where(Invitation.expires_at > now())
    return await paging.of(db, query.order_by(Invitation.email), InvitationView.model_validate)


@router.post("", status_code=201)
async def invite(actor: Admin, body: InvitationRequest, services: Shared, db: Db) -> NewInvitation:
    """Replaces an earlier invitation of the same address."""
    await limit(services, f"invitation by {actor.user_id}", INVITATIONS_OF_A_PERSON)
    actor = await take_turn(db, actor, "admin")
    require_right_to_grant(actor, body.role)
    members = select(Membership.id).filter_by(org_id=actor.org_id)
    if await db.scalar(members.join(User).where(User.email == body.email)):
        raise Refusal(409, f"{body.email} is a member already. Change the role in the list.")
    same = select(Invitation).filter_by(org_id=actor.org_id, email=body.email)
    if earlier := await db.scalar(same):
        actor.require(earlier.role)
        await db.delete(earlier)
    token = new_token()
    made = Invitation(
        org_id=actor.org_id,
        email=body.email,
        role=body.role,
        inviter_id=await db.scalar(members.filter_by(user_id=actor.user_id)),
        digest=digest(token),
        mailed=services.mail.is_configured,
        expires_at=now() + LIFE,
    )
    db.add(made)
    audit(db, actor, "invitation.created", f"{body.email} as {body.role}")
    name = (await db.get_one(Organization, actor.org_id)).name
    await db.commit()
    link = f"{services.options.public_url}/invitation#{token}"
    text = f'{actor.email} invites you to "{name}" on Handrail. Join within a week:\n\n{link}'
    if made.mailed and not await services.mail.send(body.email, f"Join {name} on Handrail", text):
        await db.execute(update(Invitation).filter_by(id=made.id).values(mailed=False))
    view = InvitationView.model_validate(made)
    return NewInvitation(**dict(view), link=None if view.mailed else link)


@router.delete("/{invitation}", status_code=204)
async def withdraw_invitation(actor: Admin, invitation: Id, db: Db) -> None:
    found = await owned(db, Invitation, invitation, actor, "invitation")
    actor.require(found.role)
    await db.delete(found)
    audit(db, actor, "invitation.withdrawn", found.email)
