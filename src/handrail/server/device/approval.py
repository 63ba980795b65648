"""What the page /device calls. It takes a browser, so that a key cannot breed more keys."""

import re
from datetime import datetime

from fastapi import APIRouter, Request
from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.access import Caller, InBrowser
from handrail.server.database import now
from handrail.server.device.tables import DeviceRequest
from handrail.server.errors import Refusal
from handrail.server.rates import limit, refund, source
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Body, Name, View

router = APIRouter(prefix="/api/device", tags=["device"])

# With 20**8 codes, five guesses hit a given one about once in 2**32 times.
_WRONG_CODES_BY_USER = 5
_WRONG_CODES_BY_SOURCE = 100


class DeviceLookup(Body):
    user_code: Name


class DeviceDecision(DeviceLookup):
    approve: bool


class WaitingDevice(View):
    user_code: str
    device: str  # as it calls itself, which proves nothing
    address: str  # where its request came from
    is_same_address: bool  # as this browser's
    requested_at: datetime
    expires_at: datetime


@router.post("/lookup")
async def look_up_device(
    caller: InBrowser, body: DeviceLookup, request: Request, services: Shared, db: Db
) -> WaitingDevice:
    waiting = await _waiting(caller, body.user_code, request, services, db)
    return WaitingDevice(
        user_code=waiting.user_code,
        device=waiting.device,
        address=waiting.source,
        is_same_address=waiting.source == source(request),
        requested_at=waiting.created_at,
        expires_at=waiting.expires_at,
    )


@router.post("/decision", status_code=204)
async def decide_on_device(
    caller: InBrowser, body: DeviceDecision, request: Request, services: Shared, db: Db
) -> None:
    waiting = await _waiting(caller, body.user_code, request, services, db)
    undecided = update(DeviceRequest).filter_by(id=waiting.id, is_approved=None)
    decision = undecided.values(is_approved=body.approve, decided_in=caller.session_id)
    if not await db.scalar(decision.returning(DeviceRequest.id)):
        raise _no_such_code()


async def _waiting(
    caller: Caller, typed: str, request: Request, services: Services, db: AsyncSession
) -> DeviceRequest:
    """A right code is not counted, and does not make up for wrong ones either."""
    counters = {
        f"device guesses by {caller.user_id}": _WRONG_CODES_BY_USER,
        f"device guesses from {source(request)}": _WRONG_CODES_BY_SOURCE,
    }
    for counter, most in counters.items():
        await limit(services, counter, most)
    letters = re.sub("[^A-Z]", "", typed.upper())
    waiting = await db.scalar(
        select(DeviceRequest)
        .filter_by(user_code=f"{letters[:4]}-{letters[4:]}", is_approved=None)
        .where(DeviceRequest.expires_at > now())
    )
    if waiting is None:
        raise _no_such_code()
    for counter in counters:
        await refund(db, counter)
    return waiting


def _no_such_code() -> Refusal:
    return Refusal(
        404, "That code is wrong, has expired or has been used. Check it, or sign in again there."
    )
