"""Who belongs to an organization, and in which role."""

from dataclasses import replace
from datetime import datetime

from fastapi import APIRouter
from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import joinedload

from handrail.server.access import Actor, Admin, Member, not_a_member, role_of
from handrail.server.accounts.people import require_ordinary
from handrail.server.accounts.tables import Invitation, Membership, Organization, Role
from handrail.server.audit import audit
from handrail.server.bus import GONE
from handrail.server.database import lock
from handrail.server.errors import Refusal, not_found
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Body, Id, Page, Paging, View

router = APIRouter(prefix="/api/orgs/{org}", tags=["organization"])
_WITH_USERS = select(Membership).options(joinedload(Membership.user))


class MemberView(View):
    id: str  # the user's
    email: str
    name: str
    role: Role
    email_verified: bool
    joined_at: datetime


class RoleChange(Body):
    role: Role


@router.get("/members")
async def list_members(actor: Member, db: Db, paging: Paging) -> Page[MemberView]:
    query = _WITH_USERS.filter_by(org_id=actor.org_id)
    return await paging.of(db, query.order_by(Membership.created_at, Membership.id), _view)


@router.patch("/members/{user}")
async def change_role(actor: Admin, user: Id, body: RoleChange, db: Db) -> MemberView:
    actor = await take_turn(db, actor, "admin")
    membership = await _within_reach(db, actor, user)
    if membership.role != body.role:
        require_right_to_grant(actor, body.role)
        if body.role == "owner":
            require_ordinary(membership.user, "be an owner")
        await _keep_an_owner(db, membership)
        membership.role = body.role
        if body.role != "owner":  # what they could no longer offer is withdrawn
            theirs = delete(Invitation).filter_by(inviter_id=membership.id)
            await db.execute(theirs.filter_by(role="owner") if body.role == "admin" else theirs)
        audit(db, actor, "member.role_changed", f"{membership.user.email} to {body.role}")
    return _view(membership)


@router.delete("/members/{user}", status_code=204)
async def remove_member(actor: Admin, user: Id, services: Shared, db: Db) -> None:
    await _remove(services, db, await take_turn(db, actor, "admin"), user)


@router.delete("/membership", status_code=204)
async def leave_organization(actor: Member, services: Shared, db: Db) -> None:
    await _remove(services, db, await take_turn(db, actor, "member"), actor.user_id)


async def take_turn(db: AsyncSession, actor: Actor, least: Role) -> Actor:
    """Changes of membership go one at a time, each by the role that the one before has left."""
    await lock(db, Organization, actor.org_id)
    if (role := await role_of(db, actor.org_id, actor.user_id)) is None:
        raise not_a_member()
    actor = replace(actor, role=role)
    actor.require(least)
    return actor


def require_right_to_grant(actor: Actor, role: Role) -> None:
    actor.require(role)
    if role != "member":  # or a stolen key could make an admin, whose sign-in would be recent
        actor.require_recent()


async def _within_reach(db: AsyncSession, actor: Actor, user_id: str) -> Membership:
    membership = await db.scalar(_WITH_USERS.filter_by(org_id=actor.org_id, user_id=user_id))
    if membership is None:
        raise not_found("member")
    actor.require(membership.role)
    return membership


async def _keep_an_owner(db: AsyncSession, going: Membership) -> None:
    owners = select(Membership.id).filter_by(org_id=going.org_id, role="owner")
    if going.role == "owner" and not await db.scalar(owners.where(Membership.id != going.id)):
        raise Refusal(409, "An organization needs an owner. Make someone else one first.")


async def _remove(services: Services, db: AsyncSession, actor: Actor, user_id: str) -> None:
    membership = await _within_reach(db, actor, user_id)
    await _keep_an_owner(db, membership)
    action = "member.left" if user_id == actor.user_id else "member.removed"
    audit(db, actor, action, membership.user.email)
    await db.delete(membership)
    await db.commit()
    await services.bus.publish(GONE)


def _view(membership: Membership) -> MemberView:
    user = membership.user
    return MemberView(
        id=user.id,
        email=user.email,
        name=user.name,
        role=membership.role,
        email_verified=user.email_verified,
        joined_at=membership.created_at,
    )
