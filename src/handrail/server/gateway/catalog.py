"""Finds an enabled model, with all that a request for it needs, in one query."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import and_, bindparam, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.models.endpoint import Endpoint
from handrail.models.meter import Meter
from handrail.models.profile import Profile
from handrail.models.providers import TEAM
from handrail.server.database import Database
from handrail.server.errors import Refusal
from handrail.server.gateway.facts import meter_of, profile_of
from handrail.server.gateway.tables import Budget, EnabledModel, MemberBudget, ModelProvider
from handrail.server.gateway.upstream import endpoint_of
from handrail.server.plans.standing import DATES, is_running
from handrail.server.plans.tables import Plan
from handrail.server.services import Services

_OWN_BUDGET = and_(
    MemberBudget.org_id == ModelProvider.org_id, MemberBudget.user_id == bindparam("user")
)
_QUERY = (
    select(
        ModelProvider.kind,
        ModelProvider.base_url,
        ModelProvider.sealed_key,
        EnabledModel.reported,
        EnabledModel.chosen,
        Budget.organization_usd,
        func.coalesce(MemberBudget.usd, Budget.member_usd).label("member_usd"),
        *DATES,
    )
    .join_from(ModelProvider, EnabledModel)
    .outerjoin(Budget, Budget.org_id == ModelProvider.org_id)
    .outerjoin(MemberBudget, _OWN_BUDGET)
    .outerjoin(Plan, Plan.org_id == ModelProvider.org_id)
    .where(
        ModelProvider.org_id == bindparam("org"),
        ModelProvider.name == bindparam("provider"),
        ModelProvider.enabled,
        EnabledModel.name == bindparam("model"),
    )
)


class Payer(NamedTuple):
    org_id: str
    user_id: str
    organization_usd: float | None
    member_usd: float | None


@dataclass(frozen=True)
class TeamModel:
    provider: str
    kind: str
    base_url: str
    sealed_key: str | None
    profile: Profile
    meter: Meter
    payer: Payer
    has_plan: bool  # known to be running

    def endpoint(self, services: Services) -> Endpoint:
        return endpoint_of(services, self.provider, self.kind, self.base_url, self.sealed_key)


async def find_model(
    db: AsyncSession | Database, org_id: str, model: str, user_id: str = ""
) -> TeamModel | None:
    """`model` is like team:PROVIDER/NAME."""
    prefix, _, rest = model.partition(":")
    provider, _, name = rest.partition("/")
    if prefix != TEAM.name or not rest.isprintable():
        return None
    wanted = {"org": org_id, "user": user_id, "provider": provider, "model": name}
    if isinstance(db, Database):
        row = await db.shortcuts.first(_QUERY, **wanted)
    else:
        row = (await db.execute(_QUERY, wanted)).first()
    if not row:
        return None
    profile = profile_of(provider, name, row.reported, row.chosen)
    payer = Payer(org_id, user_id, row.organization_usd, row.member_usd)
    meter = meter_of(profile, row.kind, row.base_url)
    place = (provider, row.kind, row.base_url, row.sealed_key)
    return TeamModel(*place, profile, meter, payer, is_running(row))


def not_enabled(model: str) -> Refusal:
    advice = "Choose another model, or ask an admin to enable it in the portal."
    return Refusal(404, f"Your organization does not offer {model[:300]}. {advice}")
