"""Which models an organization has enabled, and which its providers offer."""

from contextlib import suppress
from typing import Annotated

import msgspec
from fastapi import APIRouter, Query
from pydantic import StringConstraints
from sqlalchemy import Select, func, select
from sqlalchemy.orm import contains_eager

from handrail.models.endpoint import Endpoint
from handrail.models.failures import Failure
from handrail.models.wires import wire_of
from handrail.protocol.settings import ModelSettings
from handrail.server.access import Admin, Member
from handrail.server.accounts.tables import Organization
from handrail.server.audit import audit
from handrail.server.database import lock
from handrail.server.errors import Refusal, not_found
from handrail.server.gateway.facts import model_id, stored
from handrail.server.gateway.model_views import ModelOverrides, ModelView, model_view
from handrail.server.gateway.providers import provider_of
from handrail.server.gateway.tables import EnabledModel, ModelProvider
from handrail.server.gateway.upstream import endpoint_of
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Id, Page, Paging

router = APIRouter(prefix="/api/orgs/{org}", tags=["models"])

MOST_MODELS = 200  # one page, which is all that an engine reads
_LISTING_SECONDS = 10.0

ModelName = Annotated[str, StringConstraints(pattern=r"^[!-~]+$", max_length=200)]


class ModelRequest(ModelOverrides):
    name: ModelName


def _enabled(org_id: str) -> Select[EnabledModel]:
    query = select(EnabledModel).join(ModelProvider).where(ModelProvider.org_id == org_id)
    query = query.options(contains_eager(EnabledModel.provider))
    return query.order_by(ModelProvider.name, EnabledModel.name)


def _view(row: EnabledModel) -> ModelView:
    return model_view(row.provider, row.name, row.reported, row.chosen)


def _endpoint(services: Services, row: ModelProvider) -> Endpoint:
    return endpoint_of(services, row.name, row.kind, row.base_url, row.sealed_key)


@router.get("/models")
async def list_models(actor: Member, db: Db, paging: Paging) -> Page[ModelView]:
    return await paging.of(db, _enabled(actor.org_id).where(ModelProvider.enabled), _view)


@router.get("/providers/{provider}/models")
async def list_enabled_models(
    actor: Admin, provider: Id, db: Db, paging: Paging
) -> Page[ModelView]:
    row = await provider_of(db, actor, provider)
    return await paging.of(db, _enabled(actor.org_id).where(ModelProvider.id == row.id), _view)


@router.get("/providers/{provider}/offers")
async def list_offers(
    actor: Admin, provider: Id, db: Db, services: Shared, paging: Paging
) -> Page[ModelView]:
    """Asks the provider, and so also tells whether its address and key work."""
    row = await provider_of(db, actor, provider)
    await db.commit()  # frees the connection
    endpoint = _endpoint(services, row)
    try:
        offers = await wire_of(endpoint.provider).list_models(endpoint, _LISTING_SECONDS)
    except Failure as failure:
        raise Refusal(424, str(failure.final(endpoint)), "provider") from None
    end = paging.offset + paging.limit
    names = sorted(offers)[paging.offset : end]
    views = [model_view(row, name, stored(offers[name])) for name in names]
    return Page(items=views, next=end if end < len(offers) else None)


@router.put("/providers/{provider}/models")
async def enable_model(
    actor: Admin, provider: Id, body: ModelRequest, db: Db, services: Shared
) -> ModelView:
    """Enables it, or replaces what was chosen for it."""
    if (body.input_price is None) != (body.output_price is None):
        raise Refusal(422, "Give both the input and the output price, or neither.")
    row, name = await provider_of(db, actor, provider), body.name
    await db.commit()  # frees the connection
    name = name.removeprefix("models/") if row.kind == "gemini" else name
    reported = await _reported(_endpoint(services, row), name)
    await lock(db, Organization, actor.org_id)
    if not (model := await db.get(EnabledModel, (row.id, name))):
        count = select(func.count()).select_from(_enabled(actor.org_id).subquery())
        if (await db.scalar(count) or 0) >= MOST_MODELS:
            raise Refusal(409, f"The limit is {MOST_MODELS} models. Remove one first.")
        db.add(model := EnabledModel(provider_id=row.id, name=name, reported="{}"))
    model.chosen = body.model_dump_json(exclude={"name"}, exclude_none=True)
    model.reported = stored(reported) if reported else model.reported
    change = f"{model_id(provider, name)} {model.chosen}".removesuffix(" {}")
    audit(db, actor, "model.enabled", change)
    return model_view(row, name, model.reported, model.chosen)


@router.delete("/providers/{provider}/models", status_code=204)
async def disable_model(
    actor: Admin, provider: Id, name: Annotated[ModelName, Query()], db: Db
) -> None:
    row = await provider_of(db, actor, provider)
    if not (model := await db.get(EnabledModel, (row.id, name))):
        raise not_found("model")
    await db.delete(model)
    audit(db, actor, "model.disabled", model_id(provider, name))


async def _reported(endpoint: Endpoint, name: str) -> ModelSettings | None:
    """None if the provider says nothing. Some have no list, and it is no reason to refuse."""
    wire, known = wire_of(endpoint.provider), dict[str, object]()
    with suppress(Failure):
        listed = (await wire.list_models(endpoint, _LISTING_SECONDS)).get(name)
        known |= _given(listed or ModelSettings())
    with suppress(Failure):
        known |= _given(await wire.describe(endpoint, name, ModelSettings()))
    return msgspec.structs.replace(ModelSettings(), **known) if known else None


def _given(settings: ModelSettings) -> dict[str, object]:
    return {k: value for k, value in msgspec.structs.asdict(settings).items() if value is not None}
