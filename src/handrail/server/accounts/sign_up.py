"""Open sign-up. The address is proved first, so nobody can hold an account in another's name."""

from datetime import timedelta

from fastapi import APIRouter, BackgroundTasks, Request, Response

from handrail.server.access import Anyone
from handrail.server.accounts.credentials import start_session
from handrail.server.accounts.hashing import Hashing, NewPassword
from handrail.server.accounts.letters import limit_letters
from handrail.server.accounts.people import add_user, found_organization, user_by_email
from handrail.server.accounts.tables import User
from handrail.server.accounts.tokens import LinkToken, check_token, issue_token, redeem_token
from handrail.server.errors import Refusal
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Body, Email, Name

router = APIRouter(prefix="/api/sign-up", tags=["account"])


class SignUpRequest(Body):
    email: Email


class Founding(LinkToken):
    name: Name
    password: NewPassword
    organization: Name


@router.post("", status_code=204)
async def request_sign_up(
    _: Anyone, body: SignUpRequest, services: Shared, request: Request, later: BackgroundTasks
) -> None:
    """Answers alike, and as fast, whether or not the address has an account."""
    _require_open(services)
    await limit_letters(services, request, body.email)
    later.add_task(_mail_link, services, body.email)


@router.post("/complete", status_code=204)
async def complete_sign_up(
    _: Anyone, body: Founding, services: Shared, db: Db, response: Response
) -> None:
    _require_open(services)
    await check_token(services, "sign-up", body.token)
    hashed = await services.the(Hashing).hash(body.password)
    email = await redeem_token(db, "sign-up", body.token)
    user = User(email=email, name=body.name, email_verified=True, password_hash=hashed)
    await found_organization(db, await add_user(db, user), body.organization)
    start_session(db, services.options, response, user.id)


def _require_open(services: Services) -> None:
    if services.options.sign_up != "open":
        raise Refusal(403, "People join this server by invitation. Ask an admin for one.")


async def _mail_link(services: Services, email: str) -> None:
    portal = services.options.public_url
    async with services.db.transaction() as db:
        if await user_by_email(db, email):
            text = f"You have an account already. Sign in, or reset its password:\n\n{portal}"
        else:
            token = issue_token(db, "sign-up", email, timedelta(days=1))
            text = f"Create your account within a day:\n\n{portal}/sign-up#{token}"
    text += "\n\nIf you did not ask for this, do nothing."
    await services.mail.send(email, "Your Handrail account", text)
