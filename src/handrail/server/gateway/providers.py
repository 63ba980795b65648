"""An organization's providers. A key goes in, and never comes out."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import AfterValidator, StringConstraints
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession
from yarl import URL

from handrail.models.providers import PROVIDERS
from handrail.server.access import Actor, Admin
from handrail.server.accounts.tables import Organization
from handrail.server.audit import audit
from handrail.server.database import lock
from handrail.server.errors import Refusal, not_found
from handrail.server.gateway.tables import ModelProvider
from handrail.server.services import Db, Shared
from handrail.server.shapes import Body, Id, Page, Paging, View

router = APIRouter(prefix="/api/orgs/{org}/providers", tags=["models"])

_MOST_PROVIDERS = 50


def _base_url(text: str) -> str:
    """The error does not quote it, as it may hold a secret."""
    try:
        url = URL(text)
        is_http = url.scheme in ("http", "https") and url.host and url.port
    except ValueError:
        is_http = False
    if not is_http:
        raise ValueError("give an address that starts with https:// or http://")
    if "@" in url.raw_authority or "?" in text or "#" in text:
        raise ValueError("leave out the user name, query and fragment, and give the key apart")
    return text.rstrip("/")


def _word(most: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, max_length=most, pattern=r"^[!-~]+$")


ProviderKind = Literal["anthropic", "openai", "gemini", "openrouter", "ollama", "openai-compatible"]
ProviderName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9-]*$", max_length=40)]
BaseUrl = Annotated[str, _word(500), AfterValidator(_base_url)]
Key = Annotated[str, _word(4000)]


class ProviderRequest(Body):
    kind: ProviderKind
    name: ProviderName | None = None  # by default the kind
    base_url: BaseUrl | None = None  # by default the vendor's
    key: Key | None = None


class ProviderChange(Body):
    base_url: BaseUrl | None = None
    key: Key | None = None  # null removes it; left out, it stays
    enabled: bool | None = None


class ProviderView(View):
    name: str
    kind: ProviderKind
    base_url: str
    has_key: bool
    enabled: bool


def _view(row: ModelProvider) -> ProviderView:
    shown = {name: getattr(row, name) for name in ("name", "kind", "base_url", "enabled")}
    return ProviderView(**shown, has_key=row.sealed_key is not None)


async def provider_of(db: AsyncSession, actor: Actor, name: str) -> ModelProvider:
    row = await db.scalar(select(ModelProvider).filter_by(org_id=actor.org_id, name=name))
    if row is None:
        raise not_found("provider")
    return row


@router.get("")
async def list_providers(actor: Admin, db: Db, paging: Paging) -> Page[ProviderView]:
    query = select(ModelProvider).filter_by(org_id=actor.org_id).order_by(ModelProvider.name)
    return await paging.of(db, query, _view)


@router.post("", status_code=201)
async def add_provider(
    actor: Admin, body: ProviderRequest, db: Db, services: Shared
) -> ProviderView:
    vendor, name = PROVIDERS[body.kind], body.name or body.kind
    # Ollama's usual address would be the server's own machine, which an admin may not know.
    base_url = body.base_url or (vendor.default_url if vendor.needs_key else None)
    if not base_url:
        raise Refusal(422, f"{vendor.title} has no usual address. Give the one to use.")
    row = ModelProvider(org_id=actor.org_id, name=name, kind=body.kind, base_url=base_url)
    row.enabled, row.sealed_key = True, body.key and services.vault.seal(body.key)
    _require_key(row)
    await lock(db, Organization, actor.org_id)
    names = (await db.scalars(select(ModelProvider.name).filter_by(org_id=actor.org_id))).all()
    if name in names:
        raise Refusal(409, f"There is a provider {name} already. Give this one another name.")
    if len(names) >= _MOST_PROVIDERS:
        raise Refusal(409, f"The limit is {_MOST_PROVIDERS} providers. Remove one first.")
    db.add(row)
    audit(db, actor, "provider.added", f"{name} at {base_url}")
    return _view(row)


@router.patch("/{provider}")
async def change_provider(
    actor: Admin, provider: Id, body: ProviderChange, db: Db, services: Shared
) -> ProviderView:
    await lock(db, Organization, actor.org_id)  # or a new key could meet another's new address
    row, has_key = await provider_of(db, actor, provider), "key" in body.model_fields_set
    if body.base_url and body.base_url != row.base_url:
        if row.sealed_key and not has_key:
            raise Refusal(422, "A stored key never goes to a new address. Enter the key again.")
        row.base_url = body.base_url
        audit(db, actor, "provider.moved", f"{provider} to {body.base_url}")
    if has_key:
        row.sealed_key = body.key and services.vault.seal(body.key)
        _require_key(row)
        audit(db, actor, "provider.key_changed", provider)
    if body.enabled is not None and body.enabled != row.enabled:
        row.enabled = body.enabled
        audit(db, actor, "provider.enabled" if body.enabled else "provider.disabled", provider)
    return _view(row)


@router.delete("/{provider}", status_code=204)
async def remove_provider(actor: Admin, provider: Id, db: Db) -> None:
    await db.delete(await provider_of(db, actor, provider))
    audit(db, actor, "provider.removed", provider)


def _require_key(row: ModelProvider) -> None:
    vendor = PROVIDERS[row.kind]
    if vendor.needs_key and not row.sealed_key:
        raise Refusal(422, f"{vendor.title} needs a key. Enter one.")
