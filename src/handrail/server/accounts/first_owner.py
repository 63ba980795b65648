"""A new server belongs to whoever can read its output."""

from datetime import timedelta

from sqlalchemy import select

from handrail.server.accounts.tables import User
from handrail.server.accounts.tokens import issue_token
from handrail.server.services import Services


async def setup_link(services: Services) -> str | None:
    async with services.db.transaction() as db:
        if await db.scalar(select(User.id).limit(1)):
            return None
        token = issue_token(db, "setup", "", timedelta(days=1))
    return f"{services.options.public_url}/setup#{token}"
