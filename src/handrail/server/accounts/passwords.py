"""Changing a password, and resetting one that is forgotten."""

from datetime import timedelta

from fastapi import APIRouter, BackgroundTasks, Request, Response
from sqlalchemy import delete
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.protocol.errors import UsageError
from handrail.server.access import Anyone, InBrowser
from handrail.server.accounts.credentials import start_session
from handrail.server.accounts.hashing import Hashing, NewPassword, Password
from handrail.server.accounts.letters import limit_letters
from handrail.server.accounts.people import require_ordinary, user_by_email
from handrail.server.accounts.sessions import GUESSES, require_password
from handrail.server.accounts.tables import ApiKey, BrowserSession, OneTimeToken, User
from handrail.server.accounts.tokens import LinkToken, check_token, issue_token, redeem_token
from handrail.server.audit import audit_account
from handrail.server.errors import Refusal
from handrail.server.rates import limit
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Body, Email

RESET_LIFE = timedelta(hours=1)
_MAILED = " mailed"  # ends the subject of a token that nobody but the address has seen

router = APIRouter(prefix="/api", tags=["account"])


class PasswordChange(Body):
    current: Password | None = None  # left out by someone who has none
    password: NewPassword


class ForgottenPassword(Body):
    email: Email


class PasswordReset(LinkToken):
    password: NewPassword


@router.put("/me/password", status_code=204)
async def change_password(
    caller: InBrowser, body: PasswordChange, services: Shared, db: Db
) -> None:
    """Ends every other session."""
    await limit(services, f"new password of {caller.user_id}", GUESSES)
    hashed = await services.the(Hashing).hash(body.password)
    if body.current is not None:
        await require_password(services, db, caller, body.current)
    user = await db.get_one(User, caller.user_id)
    require_ordinary(user, "have a password")
    if body.current is None:
        if user.password_hash is not None:
            raise Refusal(403, "Give your current password too.", "wrong_password")
        caller.require_recent()
    await _replace(db, user, hashed, keep_session=caller.session_id)
    await audit_account(db, user, "password.changed")


@router.post("/password/forgot", status_code=204)
async def forget_password(
    _: Anyone, body: ForgottenPassword, services: Shared, request: Request, later: BackgroundTasks
) -> None:
    """Answers alike, and as fast, whether or not the address has an account."""
    if not services.mail.is_configured:
        raise Refusal(
            409,
            "This server sends no email. Ask its operator for a link: "
            "`handrail server --reset-link EMAIL` prints one.",
            "no_mail",
        )
    await limit_letters(services, request, body.email)
    later.add_task(_mail_reset_link, services, body.email)


@router.post("/password/reset", status_code=204)
async def reset_password(
    _: Anyone, body: PasswordReset, services: Shared, db: Db, response: Response
) -> None:
    """Ends every session and API key, since an intruder may hold one, and signs this browser in."""
    await check_token(services, "reset", body.token)
    hashed = await services.the(Hashing).hash(body.password)
    subject = await redeem_token(db, "reset", body.token)
    user = await db.get_one(User, subject.removesuffix(_MAILED))
    user.email_verified |= subject.endswith(_MAILED)
    await lock_others_out(db, user, hashed)
    start_session(db, services.options, response, user.id)
    await audit_account(db, user, "password.reset")


async def reset_link(services: Services, email: str, is_mailed: bool = False) -> str:
    async with services.db.transaction() as db:
        if (user := await user_by_email(db, email)) is None:
            raise UsageError(f"{email} has no account. Check the address and the database.")
        token = issue_token(db, "reset", user.id + _MAILED * is_mailed, RESET_LIFE)
    return f"{services.options.public_url}/reset#{token}"


async def _mail_reset_link(services: Services, email: str) -> None:
    try:
        link = await reset_link(services, email, is_mailed=True)
    except UsageError:
        return
    await services.mail.send(
        email,
        "Reset your Handrail password",
        f"Choose a new password within an hour:\n\n{link}\n\n"
        "That signs you out everywhere and revokes your API keys.\n"
        "If you did not ask for this, do nothing.",
    )


async def lock_others_out(db: AsyncSession, user: User, hashed: str | None) -> None:
    """Replaces the password, and ends every session and key."""
    await _replace(db, user, hashed, keep_session=None)
    await db.execute(delete(ApiKey).filter_by(user_id=user.id))


async def _replace(
    db: AsyncSession, user: User, hashed: str | None, keep_session: str | None
) -> None:
    user.password_hash = hashed
    await db.flush()
    others = BrowserSession.id != keep_session
    await db.execute(delete(BrowserSession).filter_by(user_id=user.id).where(others))
    theirs = OneTimeToken.subject.in_([user.id, user.id + _MAILED])
    await db.execute(delete(OneTimeToken).filter_by(purpose="reset").where(theirs))
