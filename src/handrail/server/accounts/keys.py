"""Personal API keys."""

from datetime import datetime

from fastapi import APIRouter
from sqlalchemy import delete, select

from handrail.server.access import InBrowser, SignedIn
from handrail.server.accounts.credentials import issue_key
from handrail.server.accounts.tables import ApiKey
from handrail.server.audit import audit_account
from handrail.server.errors import not_found
from handrail.server.services import Db
from handrail.server.shapes import Body, Id, Name, Page, Paging, View

router = APIRouter(prefix="/api/me/keys", tags=["account"])


class KeyRequest(Body):
    name: Name


class KeyView(View):
    id: str
    name: str
    hint: str
    created_at: datetime
    used_at: datetime | None


class NewKey(KeyView):
    key: str  # shown this once


@router.get("")
async def list_keys(caller: InBrowser, db: Db, paging: Paging) -> Page[KeyView]:
    query = select(ApiKey).filter_by(user_id=caller.user_id)
    return await paging.of(db, query.order_by(ApiKey.created_at, ApiKey.id), KeyView.model_validate)


@router.post("", status_code=201)
async def create_key(caller: InBrowser, body: KeyRequest, db: Db) -> NewKey:
    row, secret = await issue_key(db, caller.user_id, body.name)
    await audit_account(db, caller, "key.created", body.name)
    return NewKey(**dict(KeyView.model_validate(row)), key=secret)


@router.delete("/{key}", status_code=204)
async def revoke_key(caller: SignedIn, key: Id, db: Db) -> None:
    """With an API key, only `current`, which is that key itself."""
    if key != "current":
        caller.require_browser()
    mine = delete(ApiKey).filter_by(user_id=caller.user_id)
    chosen = mine.filter_by(id=caller.key_id if key == "current" else key)
    if (name := await db.scalar(chosen.returning(ApiKey.name))) is None:
        raise not_found("key")
    await audit_account(db, caller, "key.revoked", name)
