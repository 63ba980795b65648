"""What the device calls. Requests are forms, and errors have OAuth's shape, as the RFC has them."""

from datetime import timedelta
from typing import Annotated, Any, Literal

from authlib.oauth2.rfc8628 import DEVICE_CODE_GRANT_TYPE
from authlib.oauth2.rfc8628.endpoint import create_string_user_code
from fastapi import APIRouter, Form, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from sqlalchemy import delete, update
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.access import Anyone
from handrail.server.accounts.credentials import issue_key
from handrail.server.accounts.tables import BrowserSession, User
from handrail.server.audit import audit_account
from handrail.server.database import now
from handrail.server.device.tables import DeviceRequest
from handrail.server.rates import limit, source
from handrail.server.services import Db, Shared
from handrail.server.shapes import Line, Name, View
from handrail.server.vault import digest, new_token

LIFE = timedelta(minutes=10)
INTERVAL = 2
_CLIENT_ID = "handrail"
_MOST_CODES = 200  # from one address, which a whole office may share
_SLOWING_SECONDS = 5
_CLOCK_SKEW = timedelta(seconds=0.5)  # between nodes
_ERRORS = {
    "invalid_request": "Send grant_type, device_code and client_id as a form.",
    "invalid_client": f"The client_id must be {_CLIENT_ID}.",
    "unsupported_grant_type": f"The grant_type must be {DEVICE_CODE_GRANT_TYPE}.",
    "invalid_grant": "This code is unknown or has been used. Sign in again.",
    "expired_token": "The code expired before it was approved. Sign in again.",
    "access_denied": "The sign-in was declined in the browser. Nothing was saved.",
    "authorization_pending": "The sign-in has not been approved yet.",
    "slow_down": f"Wait {_SLOWING_SECONDS} s longer between requests.",
}


class OAuthFailure(View):
    error: str
    error_description: str


_REFUSED: dict[int | str, dict[str, Any]] = {400: {"model": OAuthFailure, "description": "Refused"}}
router = APIRouter(prefix="/api/device", tags=["device"])


class DeviceCodeRequest(BaseModel):
    client_id: Line = ""
    device: Name = "Unnamed device"


class DeviceCodes(View):
    device_code: str
    user_code: str
    verification_uri: str
    verification_uri_complete: str
    expires_in: int
    interval: int


class DeviceTokenRequest(BaseModel):
    client_id: Line = ""
    grant_type: Line = ""
    device_code: Line = ""


class DeviceToken(View):
    access_token: str  # a personal API key
    token_type: Literal["Bearer"] = "Bearer"


@router.post("/code", response_model=DeviceCodes, responses=_REFUSED)
async def request_device_codes(
    _: Anyone,
    form: Annotated[DeviceCodeRequest, Form()],
    request: Request,
    services: Shared,
    db: Db,
) -> DeviceCodes | JSONResponse:
    if form.client_id != _CLIENT_ID:
        return _error("invalid_client")
    await limit(services, f"device codes for {source(request)}", _MOST_CODES)
    # Kept for a while, so that a late device hears that its code has expired.
    await db.execute(delete(DeviceRequest).where(DeviceRequest.expires_at < now() - LIFE))
    device_code, user_code = new_token(), create_string_user_code()
    db.add(
        DeviceRequest(
            digest=digest(device_code),
            user_code=user_code,
            device=form.device,
            source=source(request),
            expires_at=now() + LIFE,
            interval=INTERVAL,
        )
    )
    page = f"{services.options.public_url}/device"
    return DeviceCodes(
        device_code=device_code,
        user_code=user_code,
        verification_uri=page,
        verification_uri_complete=f"{page}?code={user_code}",
        expires_in=int(LIFE.total_seconds()),
        interval=INTERVAL,
    )


@router.post("/token", response_model=DeviceToken, responses=_REFUSED)
async def collect_device_token(
    _: Anyone, form: Annotated[DeviceTokenRequest, Form()], db: Db
) -> DeviceToken | JSONResponse:
    if not (form.grant_type and form.device_code):
        return _error("invalid_request")
    if form.grant_type != DEVICE_CODE_GRANT_TYPE:
        return _error("unsupported_grant_type")
    if form.client_id != _CLIENT_ID:
        return _error("invalid_client")
    # Writing first makes simultaneous requests take turns, so only one collects the key.
    mine = update(DeviceRequest).filter_by(digest=digest(form.device_code))
    waiting = await db.scalar(mine.values(interval=DeviceRequest.interval).returning(DeviceRequest))
    if waiting is None:
        return _error("invalid_grant")
    if waiting.expires_at <= now():
        return _error("expired_token")
    if waiting.is_approved is None:
        return _error(_pace(waiting))
    await db.delete(waiting)
    return await _token(db, waiting) if waiting.is_approved else _error("access_denied")


def _pace(waiting: DeviceRequest) -> str:
    last, waiting.polled_at = waiting.polled_at, now()
    if last and now() - last + _CLOCK_SKEW < timedelta(seconds=waiting.interval):
        waiting.interval = min(waiting.interval + _SLOWING_SECONDS, int(LIFE.total_seconds()))
        return "slow_down"
    return "authorization_pending"


async def _token(db: AsyncSession, approved: DeviceRequest) -> DeviceToken:
    session = await db.get_one(BrowserSession, approved.decided_in)
    user = await db.get_one(User, session.user_id)
    _, secret = await issue_key(db, user.id, approved.device)
    await audit_account(db, user, "device.signed_in", approved.device)
    return DeviceToken(access_token=secret)


def _error(code: str) -> JSONResponse:
    return JSONResponse(OAuthFailure(error=code, error_description=_ERRORS[code]).model_dump(), 400)
