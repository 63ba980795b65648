"""The providers that this server knows: Google for all, and one for each organization."""

from dataclasses import dataclass, field

from sqlalchemy import select

from handrail.server.oidc.tables import OwnProvider
from handrail.server.options import Options
from handrail.server.services import Services

GOOGLE = "google"


@dataclass(frozen=True)
class Provider:
    name: str  # `GOOGLE`, or the id of the organization
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)


async def provider_named(services: Services, name: str) -> Provider | None:
    if name == GOOGLE:
        options = services.options
        id, secret = options.google_client_id, options.google_client_secret
        return Provider(GOOGLE, options.google_issuer, id, secret) if id and secret else None
    async with services.db.session() as db:
        row = await db.scalar(select(OwnProvider).filter_by(org_id=name))
    if row is None:
        return None
    return Provider(name, row.issuer, row.client_id, services.vault.open(row.sealed_secret))


def redirect_uri(options: Options, name: str) -> str:
    """Each has its own, so that one provider is never handed a code that another issued."""
    return f"{options.public_url}/api/oidc/{name}/callback"
