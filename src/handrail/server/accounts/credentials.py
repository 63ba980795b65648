"""Hands out sessions and API keys. Only their digests are stored."""

from datetime import datetime, timedelta

from fastapi import Response
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.accounts.tables import ApiKey, BrowserSession
from handrail.server.database import now
from handrail.server.options import Options
from handrail.server.vault import digest, new_token

SESSION_LIFE = timedelta(days=14)
KEY_PREFIX = "hrk_"


def cookie_name(options: Options) -> str:
    """With the prefix, a browser lets no sibling domain set the cookie."""
    return "__Host-handrail" if options.is_https else "handrail"


def csrf_token(session_token: str) -> str:
    return digest(f"csrf {session_token}")


def start_session(
    db: AsyncSession,
    options: Options,
    response: Response,
    user_id: str,
    proved_at: datetime | None = None,
) -> str:
    """Signs this browser in, and returns its CSRF token."""
    token = new_token()
    db.add(
        BrowserSession(
            user_id=user_id,
            digest=digest(token),
            authenticated_at=proved_at or now(),
            expires_at=now() + SESSION_LIFE,
        )
    )
    set_cookie(options, response, token, SESSION_LIFE)
    return csrf_token(token)


def set_cookie(
    options: Options, response: Response, token: str, life: timedelta, suffix: str = ""
) -> None:
    response.set_cookie(
        cookie_name(options) + suffix,
        token,
        max_age=int(life.total_seconds()),
        secure=options.is_https,
        httponly=True,
        samesite="lax",
    )


async def issue_key(db: AsyncSession, user_id: str, name: str) -> tuple[ApiKey, str]:
    secret = KEY_PREFIX + new_token()
    key = ApiKey(user_id=user_id, name=name, digest=digest(secret), hint=secret[-4:], used_at=None)
    db.add(key)
    await db.flush()
    return key, secret
