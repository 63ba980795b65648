"""Monthly budgets: the organization's, the one for each member, and a member's own."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import delete, select

from handrail.protocol.money import dollars
from handrail.server.access import Admin
from handrail.server.accounts.tables import Membership, User
from handrail.server.audit import audit
from handrail.server.errors import not_found
from handrail.server.gateway.tables import Budget, MemberBudget
from handrail.server.services import Db
from handrail.server.shapes import Body, Id

router = APIRouter(prefix="/api/orgs/{org}/budgets", tags=["usage"])

Dollars = Annotated[float, Field(ge=0, le=1e9)]


class Budgets(Body):
    """null is no limit."""

    organization_usd: Dollars | None
    member_usd: Dollars | None  # for each member who has none of their own


class OwnBudget(Body):
    usd: Dollars | None  # null for the one that each member has


@router.get("")
async def read_budgets(actor: Admin, db: Db) -> Budgets:
    row = await db.get(Budget, actor.org_id) or Budget()
    return Budgets(organization_usd=row.organization_usd, member_usd=row.member_usd)


@router.put("")
async def set_budgets(actor: Admin, body: Budgets, db: Db) -> Budgets:
    await db.merge(Budget(org_id=actor.org_id, **body.model_dump()))
    change = f"organization {_words(body.organization_usd)}, each member {_words(body.member_usd)}"
    audit(db, actor, "budget.changed", change)
    return body


@router.put("/members/{user}")
async def set_member_budget(actor: Admin, user: Id, body: OwnBudget, db: Db) -> OwnBudget:
    query = select(User.email).join(Membership).filter_by(org_id=actor.org_id, user_id=user)
    if not (email := await db.scalar(query)):
        raise not_found("member")
    if body.usd is None:
        await db.execute(delete(MemberBudget).filter_by(org_id=actor.org_id, user_id=user))
    else:
        await db.merge(MemberBudget(org_id=actor.org_id, user_id=user, usd=body.usd))
    audit(db, actor, "budget.changed", f"{email} {_words(body.usd, 'as for each member')}")
    return body


def _words(usd: float | None, otherwise: str = "no limit") -> str:
    return otherwise if usd is None else dollars(usd)
