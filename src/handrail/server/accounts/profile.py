"""The caller's own account."""

from fastapi import APIRouter, Request
from sqlalchemy import select

from handrail.server.access import SignedIn
from handrail.server.accounts.credentials import cookie_name, csrf_token
from handrail.server.accounts.tables import Membership, Organization, Role, User
from handrail.server.services import Db, Shared
from handrail.server.shapes import Body, Name, View

router = APIRouter(prefix="/api/me", tags=["account"])


class OrganizationView(View):
    id: str
    name: str
    role: Role


class Me(View):
    id: str
    email: str
    name: str
    email_verified: bool
    has_password: bool
    organizations: list[OrganizationView]
    csrf_token: str | None  # of a browser session


class Renaming(Body):
    name: Name


@router.get("")
async def show_me(caller: SignedIn, db: Db, services: Shared, request: Request) -> Me:
    user = await db.get_one(User, caller.user_id)
    organizations = await db.execute(
        select(Organization.id, Organization.name, Membership.role)
        .join(Membership)
        .where(Membership.user_id == user.id)
        .order_by(Membership.created_at)
    )
    return Me(
        id=user.id,
        email=user.email,
        name=user.name,
        email_verified=user.email_verified,
        has_password=user.password_hash is not None,
        organizations=[OrganizationView.model_validate(row) for row in organizations],
        csrf_token=caller.session_id and csrf_token(request.cookies[cookie_name(services.options)]),
    )


@router.patch("", status_code=204)
async def rename_me(caller: SignedIn, body: Renaming, db: Db) -> None:
    (await db.get_one(User, caller.user_id)).name = body.name
