"""Signing in with a password, and out."""

from datetime import timedelta

from fastapi import APIRouter, Request, Response
from sqlalchemy import delete, update
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.access import Anyone, Caller, InBrowser
from handrail.server.accounts.credentials import set_cookie, start_session
from handrail.server.accounts.hashing import Hashing, Password
from handrail.server.accounts.people import user_by_email
from handrail.server.accounts.tables import BrowserSession, User
from handrail.server.audit import audit_account
from handrail.server.database import now
from handrail.server.errors import Refusal
from handrail.server.rates import limit, refund, source
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Body, Email

# Wrong passwords in one window of rates.py. One source alone cannot lock an account.
GUESSES, GUESSES_OF_A_SOURCE, GUESSES_AT_AN_ACCOUNT = 10, 100, 50

router = APIRouter(prefix="/api/session", tags=["account"])


class PasswordSignIn(Body):
    email: Email
    password: Password


class PasswordProof(Body):
    password: Password


@router.post("", status_code=204)
async def sign_in(
    _: Anyone, body: PasswordSignIn, services: Shared, db: Db, request: Request, response: Response
) -> None:
    counters = {
        f"guess from {source(request)}": GUESSES_OF_A_SOURCE,
        f"guess at {body.email} from {source(request)}": GUESSES,
        f"guess at {body.email}": GUESSES_AT_AN_ACCOUNT,
    }
    for what, most in counters.items():
        await limit(services, what, most)
    user = await user_by_email(db, body.email)
    if not await _proves(services, db, user, body.password) or user is None:
        message = "The email address or the password is wrong. Try again, or reset the password."
        raise Refusal(401, message, "wrong_password")
    for what in counters:
        await refund(db, what)
    start_session(db, services.options, response, user.id)
    await audit_account(db, user, "account.signed_in", source(request))


@router.delete("", status_code=204)
async def sign_out(caller: InBrowser, services: Shared, db: Db, response: Response) -> None:
    await db.execute(delete(BrowserSession).filter_by(id=caller.session_id))
    set_cookie(services.options, response, "", timedelta(0))


@router.post("/reauthenticate", status_code=204)
async def reauthenticate(caller: InBrowser, body: PasswordProof, services: Shared, db: Db) -> None:
    await require_password(services, db, caller, body.password)
    this_one = update(BrowserSession).filter_by(id=caller.session_id)
    await db.execute(this_one.values(authenticated_at=now()))


async def require_password(
    services: Services, db: AsyncSession, caller: Caller, password: str
) -> None:
    await limit(services, f"guess by {caller.user_id}", GUESSES)
    user = await db.get_one(User, caller.user_id)
    if user.password_hash is None:
        raise Refusal(403, "You have no password. Sign in through your provider.", "no_password")
    if not await _proves(services, db, user, password):
        raise Refusal(403, "The password is wrong. Try again, or reset it.", "wrong_password")
    await refund(db, f"guess by {caller.user_id}")


async def _proves(services: Services, db: AsyncSession, user: User | None, password: str) -> bool:
    stored = user.password_hash if user else None
    await db.commit()  # gives the connection back while the hash waits its turn
    if not await services.the(Hashing).matches(password, stored) or user is None:
        return False
    # A reset may have come meanwhile. One that comes now waits for this row, and ends the session.
    unchanged = update(User).filter_by(id=user.id, password_hash=stored)
    return bool(await db.scalar(unchanged.values(password_hash=stored).returning(User.id)))
