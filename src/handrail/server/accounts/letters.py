"""Proving an email address, and the limits on mail that anyone can ask for."""

from datetime import timedelta

from fastapi import APIRouter, Request

from handrail.server.access import InBrowser
from handrail.server.accounts.tables import User
from handrail.server.accounts.tokens import LinkToken, issue_token, redeem_token
from handrail.server.errors import Refusal
from handrail.server.rates import limit, source
from handrail.server.services import Db, Services, Shared

LETTERS_TO_AN_ADDRESS, LETTERS_OF_A_SOURCE = 3, 30

router = APIRouter(prefix="/api", tags=["account"])


@router.post("/me/verification", status_code=204)
async def request_verification(caller: InBrowser, services: Shared, request: Request) -> None:
    if not services.mail.is_configured:
        raise Refusal(409, "This server sends no email. Ask its operator to set it up.", "no_mail")
    await limit_letters(services, request, caller.email)
    if not await mail_verification(services, caller.user_id, caller.email):
        raise Refusal(424, "The email could not be sent. Ask the operator to read the log.")


@router.post("/email/verify", status_code=204)
async def verify_email(caller: InBrowser, body: LinkToken, db: Db) -> None:
    """It needs a sign-in, or a stray click would vouch for a stranger using the address."""
    if await redeem_token(db, "verify", body.token) != caller.user_id:
        raise Refusal(403, "This link is for another account. Sign out, and open it again.")
    (await db.get_one(User, caller.user_id)).email_verified = True


async def mail_verification(services: Services, user_id: str, email: str) -> bool:
    async with services.db.transaction() as db:
        token = issue_token(db, "verify", user_id, timedelta(days=1))
    return await services.mail.send(
        email,
        "Verify your address for Handrail",
        f"Confirm within a day that this account is yours:\n\n"
        f"{services.options.public_url}/verify#{token}\n\nIf you did not make it, do nothing.",
    )


async def limit_letters(services: Services, request: Request, email: str) -> None:
    await limit(services, f"letter from {source(request)}", LETTERS_OF_A_SOURCE)
    await limit(services, f"letter to {email}", LETTERS_TO_AN_ADDRESS)
