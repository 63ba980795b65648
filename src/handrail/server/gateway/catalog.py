"""Finds an enabled model, with all that a request for it needs, in one query."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import and_, bindparam, func, select
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncSession

from handrail.models.endpoint import Endpoint
from handrail.models.meter import Meter
from handrail.models.profile import Profile
from handrail.models.providers import TEAM
from handrail.server.errors import Refusal
from handrail.server.gateway.facts import meter_of, profile_of
from handrail.server.gateway.tables import Budget, EnabledModel, MemberBudget, ModelProvider
from handrail.server.gateway.upstream import endpoint_of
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
        func.coalesce(MemberBudget.usd, Budget.member_usd),
    )
    .join_from(ModelProvider, EnabledModel)
    .outerjoin(Budget, Budget.org_id == ModelProvider.org_id)
    .outerjoin(MemberBudget, _OWN_BUDGET)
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

    def endpoint(self, services: Services) -> Endpoint:
        return endpoint_of(services, self.provider, self.kind, self.base_url, self.sealed_key)


async def find_model(
    db: AsyncSession | AsyncConnection, org_id: str, model: str, user_id: str = ""
) -> TeamModel | None:
    """`model` is like team:PROVIDER/NAME."""
    prefix, _, rest = model.partition(":")
    provider, _, name = rest.partition("/")
    if prefix != TEAM.name or not rest.isprintable():
        return None
    wanted = {"org": org_id, "user": user_id, "provider": provider, "model": name}
    if not (row := (await db.execute(_QUERY, wanted)).first()):
        return None
    kind, base_url, sealed_key, reported, chosen, organization_usd, member_usd = row
    profile = profile_of(provider, name, reported, chosen)
    payer = Payer(org_id, user_id, organization_usd, member_usd)
    meter = meter_of(profile, kind, base_url)
    return TeamModel(provider, kind, base_url, sealed_key, profile, meter, payer)


def not_enabled(model: str) -> Refusal:
    advice = "Choose another model, or ask an admin to enable it in the portal."
    return Refusal(404, f"Your organization does not offer {model[:300]}. {advice}")
