"""Organizations and their audit logs."""

from datetime import datetime

from fastapi import APIRouter
from sqlalchemy import func, select

from handrail.server.access import Admin, InBrowser, Member, Owner
from handrail.server.accounts.people import found_organization
from handrail.server.accounts.profile import OrganizationView, Renaming
from handrail.server.accounts.tables import AuditEntry, Membership, Organization, User
from handrail.server.audit import audit
from handrail.server.database import lock
from handrail.server.errors import Refusal
from handrail.server.services import Db, Shared
from handrail.server.shapes import Page, Paging, View

MOST_OWNED = 20

router = APIRouter(prefix="/api/orgs", tags=["organization"])


class AuditView(View):
    id: str
    created_at: datetime
    actor: str
    action: str
    target: str


@router.post("", status_code=201)
async def create_organization(
    caller: InBrowser, body: Renaming, services: Shared, db: Db
) -> OrganizationView:
    """An admin's agents run on the server, so unless sign-up is open, only owners found more."""
    await lock(db, User, caller.user_id)
    ownerships = select(func.count(Membership.id)).filter_by(user_id=caller.user_id, role="owner")
    count = await db.scalar(ownerships) or 0
    if not count and services.options.sign_up != "open":
        raise Refusal(403, "On this server only owners create organizations. Ask one.")
    if count >= MOST_OWNED:
        raise Refusal(409, f"You own {MOST_OWNED} organizations, the limit. Hand one over first.")
    made = await found_organization(db, await db.get_one(User, caller.user_id), body.name)
    return OrganizationView(id=made.id, name=made.name, role="owner")


@router.get("/{org}")
async def show_organization(actor: Member, db: Db) -> OrganizationView:
    found = await db.get_one(Organization, actor.org_id)
    return OrganizationView(id=found.id, name=found.name, role=actor.role)


@router.patch("/{org}")
async def rename_organization(actor: Owner, body: Renaming, db: Db) -> OrganizationView:
    (await db.get_one(Organization, actor.org_id)).name = body.name
    audit(db, actor, "organization.renamed", body.name)
    return OrganizationView(id=actor.org_id, name=body.name, role=actor.role)


@router.get("/{org}/audit")
async def list_audit_log(actor: Admin, db: Db, paging: Paging) -> Page[AuditView]:
    query = select(AuditEntry).filter_by(org_id=actor.org_id)
    newest_first = query.order_by(AuditEntry.created_at.desc(), AuditEntry.id)
    return await paging.of(db, newest_first, AuditView.model_validate)
