"""Headers are written here and never read back."""

import json
from typing import Annotated

from fastapi import APIRouter
from pydantic import AfterValidator, Field
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession
from yarl import URL

from handrail.server.access import Admin, Member, owned
from handrail.server.accounts.tables import Organization
from handrail.server.audit import audit
from handrail.server.credentials.tables import Credential
from handrail.server.database import lock
from handrail.server.destinations import Address, Headers
from handrail.server.errors import Refusal
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Body, Id, Page, Paging, View

MAX_CREDENTIALS = 100
router = APIRouter(prefix="/api/orgs/{org}/credentials", tags=["workflows"])


def _without_query(url: str) -> str:
    if URL(url).query_string:
        raise ValueError("leave out the query. Members see the address, so it can hold no secret")
    return url


class CredentialRequest(Body):
    name: Id
    url: Annotated[Address, AfterValidator(_without_query)]
    # None keeps them, as long as the address is the same.
    headers: Annotated[Headers, Field(min_length=1)] | None = None


class CredentialView(View):
    id: str
    name: str
    url: str
    header_names: list[str]


@router.get("")
async def list_credentials(actor: Member, db: Db, paging: Paging) -> Page[CredentialView]:
    query = select(Credential).filter_by(org_id=actor.org_id).order_by(Credential.name)
    return await paging.of(db, query, CredentialView.model_validate)


@router.post("", status_code=201)
async def add_credential(
    actor: Admin, body: CredentialRequest, db: Db, services: Shared
) -> CredentialView:
    audit(db, actor, "credential.added", f"{body.name}, {body.url}")
    return await _save(db, services, Credential(org_id=actor.org_id), body)


@router.put("/{credential}")
async def edit_credential(
    actor: Admin, credential: Id, body: CredentialRequest, db: Db, services: Shared
) -> CredentialView:
    await lock(db, Credential, credential)  # or one edit's headers could meet another's address
    row = await owned(db, Credential, credential, actor, "credential")
    audit(db, actor, "credential.changed", f"{body.name}, {body.url}")
    return await _save(db, services, row, body)


@router.delete("/{credential}", status_code=204)
async def delete_credential(actor: Admin, credential: Id, db: Db) -> None:
    await db.delete(row := await owned(db, Credential, credential, actor, "credential"))
    audit(db, actor, "credential.deleted", row.name)


async def _save(
    db: AsyncSession, services: Services, row: Credential, body: CredentialRequest
) -> CredentialView:
    await lock(db, Organization, row.org_id)
    others = select(Credential.name).filter_by(org_id=row.org_id).where(Credential.id != row.id)
    names = list(await db.scalars(others))
    if body.name in names:
        raise Refusal(409, f"The name {body.name} is taken. Choose another, or edit that one.")
    if len(names) >= MAX_CREDENTIALS:
        raise Refusal(409, f"There are {MAX_CREDENTIALS} credentials already. Delete one first.")
    if body.headers:
        row.header_names = list(body.headers)
        row.sealed_headers = services.vault.seal(json.dumps(body.headers))
    elif body.url != row.url:
        raise Refusal(422, "Enter the headers. Saved ones never go to a new address.", "invalid")
    row.name, row.url = body.name, body.url
    db.add(row)
    await db.flush()
    return CredentialView.model_validate(row)
