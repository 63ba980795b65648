"""Tokens that work once, on whichever node."""

from datetime import timedelta
from typing import Annotated

from pydantic import Field
from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.accounts.tables import OneTimeToken
from handrail.server.database import now
from handrail.server.errors import Refusal
from handrail.server.services import Services
from handrail.server.shapes import Body, Text
from handrail.server.vault import digest, new_token


class LinkToken(Body):
    token: Annotated[Text, Field(max_length=200)]


def issue_token(db: AsyncSession, purpose: str, subject: str, life: timedelta) -> str:
    token = new_token()
    db.add(
        OneTimeToken(
            digest=digest(token), purpose=purpose, subject=subject, expires_at=now() + life
        )
    )
    return token


async def check_token(services: Services, purpose: str, token: str) -> None:
    """Spends nothing. It comes before costly work, which only a token's holder may cause."""
    live = select(OneTimeToken).where(OneTimeToken.expires_at > now())
    async with services.db.session() as db:
        if not await db.scalar(live.filter_by(digest=digest(token), purpose=purpose)):
            raise spent_link()


async def redeem_token(db: AsyncSession, purpose: str, token: str) -> str:
    """Returns its subject. The token is spent when the transaction commits."""
    subject: str | None = await db.scalar(
        delete(OneTimeToken)
        .filter_by(digest=digest(token), purpose=purpose)
        .where(OneTimeToken.expires_at > now())
        .returning(OneTimeToken.subject)
    )
    if subject is None:
        raise spent_link()
    return subject


def spent_link() -> Refusal:
    return Refusal(410, "This link has expired or has been used. Ask for a new one.")
