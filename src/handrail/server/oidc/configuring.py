"""An organization's own provider."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import StringConstraints
from sqlalchemy import delete, select

from handrail.server.access import Admin, RecentAdmin
from handrail.server.audit import audit
from handrail.server.oidc.discovery import discover
from handrail.server.oidc.providers import redirect_uri
from handrail.server.oidc.tables import OwnProvider
from handrail.server.options import Options
from handrail.server.services import Db, Shared
from handrail.server.shapes import Body, View

router = APIRouter(prefix="/api/orgs/{org}/oidc", tags=["oidc"])

Word = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[ -~]+$", max_length=500)]


class OidcSettings(Body):
    issuer: Word
    client_id: Word
    client_secret: Word  # always needed, so that a stored one cannot be sent to a new issuer


class OidcView(View):
    issuer: str | None  # None until it is set up
    client_id: str | None
    redirect_uri: str  # to register with the provider
    sign_in_url: str  # to give to members


@router.get("")
async def show_oidc(actor: Admin, db: Db, services: Shared) -> OidcView:
    row = await db.scalar(select(OwnProvider).filter_by(org_id=actor.org_id))
    return _view(services.options, actor.org_id, row)


@router.put("")
async def set_oidc(actor: RecentAdmin, body: OidcSettings, db: Db, services: Shared) -> OidcView:
    # Providers' consoles show this address, so it is what people paste.
    issuer = body.issuer.removesuffix("/.well-known/openid-configuration")
    row = OwnProvider(
        org_id=actor.org_id,
        issuer=(await discover(services, issuer)).issuer,
        client_id=body.client_id,
        sealed_secret=services.vault.seal(body.client_secret),
    )
    await db.execute(delete(OwnProvider).filter_by(org_id=actor.org_id))
    db.add(row)
    audit(db, actor, "oidc.set", row.issuer)
    return _view(services.options, actor.org_id, row)


@router.delete("", status_code=204)
async def remove_oidc(actor: RecentAdmin, db: Db) -> None:
    ours = delete(OwnProvider).filter_by(org_id=actor.org_id)
    if issuer := await db.scalar(ours.returning(OwnProvider.issuer)):
        audit(db, actor, "oidc.removed", issuer)


def _view(options: Options, org_id: str, row: OwnProvider | None) -> OidcView:
    return OidcView(
        issuer=row.issuer if row else None,
        client_id=row.client_id if row else None,
        redirect_uri=redirect_uri(options, org_id),
        sign_in_url=f"{options.public_url}/sign-in?org={org_id}",
    )
