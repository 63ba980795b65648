"""A new server belongs to whoever can read its output."""

from datetime import timedelta

from fastapi import APIRouter, BackgroundTasks, Response
from sqlalchemy import update

from handrail.server.access import Anyone
from handrail.server.accounts.credentials import start_session
from handrail.server.accounts.hashing import Hashing
from handrail.server.accounts.letters import mail_verification
from handrail.server.accounts.people import add_user, found_organization, has_users
from handrail.server.accounts.sign_up import Founding
from handrail.server.accounts.tables import User
from handrail.server.accounts.tokens import check_token, issue_token, redeem_token
from handrail.server.errors import Refusal
from handrail.server.schema import KeyCheck
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Email, View

router = APIRouter(prefix="/api", tags=["account"])


class ServerFacts(View):
    needs_setup: bool
    mail: bool
    sign_up: bool


class FirstOwner(Founding):
    email: Email


@router.get("/server")
async def describe_server(_: Anyone, services: Shared, db: Db) -> ServerFacts:
    return ServerFacts(
        needs_setup=not await has_users(db),
        mail=services.mail.is_configured,
        sign_up=services.options.sign_up == "open",
    )


@router.post("/setup", status_code=204)
async def create_first_owner(
    _: Anyone,
    body: FirstOwner,
    services: Shared,
    db: Db,
    response: Response,
    later: BackgroundTasks,
) -> None:
    await check_token(services, "setup", body.token)
    hashed = await services.the(Hashing).hash(body.password)
    # Each node printed a link of its own, so they take turns at the one row that all share.
    await db.execute(update(KeyCheck).values(sealed=KeyCheck.sealed))
    await redeem_token(db, "setup", body.token)
    if await has_users(db):
        raise Refusal(410, "This server has its first owner. Sign in, or ask to be invited.")
    user = await add_user(db, User(email=body.email, name=body.name, password_hash=hashed))
    await found_organization(db, user, body.organization)
    start_session(db, services.options, response, user.id)
    if services.mail.is_configured:
        later.add_task(mail_verification, services, user.id, user.email)


async def setup_link(services: Services) -> str | None:
    async with services.db.transaction() as db:
        if await has_users(db):
            return None
        token = issue_token(db, "setup", "", timedelta(days=1))
    return f"{services.options.public_url}/setup#{token}"
