"""Sends a browser to a provider, and takes it back."""

import hmac
import logging
import re
import time
from datetime import UTC, datetime, timedelta
from typing import Annotated

import msgspec
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import StringConstraints
from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.access import RECENT, Anyone, identify
from handrail.server.accounts.credentials import cookie_name, set_cookie, start_session
from handrail.server.accounts.tables import BrowserSession
from handrail.server.accounts.tokens import issue_token, redeem_token
from handrail.server.audit import audit_account
from handrail.server.errors import Refusal
from handrail.server.oidc.admitting import admit, known_user
from handrail.server.oidc.discovery import discover
from handrail.server.oidc.exchange import Claims, Exchange
from handrail.server.oidc.failures import WORDS, SignInError
from handrail.server.oidc.providers import GOOGLE, Provider, provider_named
from handrail.server.oidc.tables import Identity
from handrail.server.rates import limit, source
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Body, Id, Line, Text, View
from handrail.server.vault import digest, new_token

router = APIRouter(prefix="/api/oidc", tags=["oidc"])
_log = logging.getLogger(__name__)

_LIFE = timedelta(minutes=15)
_MOST_STARTS = 300  # from one address, which a whole office may share
_COOKIE_SUFFIX = "-oidc"
# A path of this server: no browser reads it as another host.
Path = Annotated[str, StringConstraints(pattern=r"^/([^/\\\x00-\x20\x7f][!-~]*)?$", max_length=500)]


class OidcOffer(View):
    google: bool
    organization: bool  # the one that was asked about has a provider
    own: str | None  # the provider with which the caller can sign in again


class OidcStart(Body):
    provider: Id  # "google", or the id of an organization
    next: Path = "/"
    invitation: Line | None = None
    again: bool = False  # renew this session's sign-in, for what needs a recent one


class OidcPage(View):
    url: str


class _Flow(msgspec.Struct):
    provider: str
    issuer: str
    browser: str  # the digest of its cookie
    nonce: str
    verifier: str
    next: str
    invitation: str | None
    session: str | None  # the one to renew


@router.get("/offer")
async def show_oidc_offer(
    _: Anyone, request: Request, services: Shared, db: Db, org: Id | None = None
) -> OidcOffer:
    caller = await identify(request, services)
    google = await provider_named(services, GOOGLE)
    # Before `db` holds a connection: requests that each wait for a second one can drain the pool.
    theirs = org and org != GOOGLE and await provider_named(services, org)
    own = caller and await db.scalar(select(Identity.provider).filter_by(user_id=caller.user_id))
    return OidcOffer(google=bool(google), organization=bool(theirs), own=own or None)


@router.get("/errors")
async def list_oidc_errors(_: Anyone) -> dict[str, str]:
    """What each code in `/sign-in?error=CODE` means."""
    return WORDS


@router.post("/start")
async def start_oidc(
    _: Anyone, body: OidcStart, request: Request, response: Response, services: Shared, db: Db
) -> OidcPage:
    await limit(services, f"oidc from {source(request)}", _MOST_STARTS)
    if (provider := await provider_named(services, body.provider)) is None:
        raise Refusal(404, "That way of signing in is not set up. Check the link, or ask an admin.")
    caller = await identify(request, services) if body.again else None
    if body.again and not (caller and caller.session_id):
        raise Refusal(401, "Your session has ended. Sign in.")
    exchange = Exchange(services, provider, await discover(services, provider.issuer))
    browser = _cookie(request, services)  # kept, as another tab may be signing in too
    browser = browser if re.fullmatch(r"[\w-]{43}", browser, re.ASCII) else new_token()
    set_cookie(services.options, response, browser, _LIFE, _COOKIE_SUFFIX)
    flow = _Flow(
        provider.name,
        provider.issuer,
        browser=digest(browser),
        nonce=new_token(),
        verifier=new_token(),
        next=body.next,
        invitation=body.invitation,
        session=caller.session_id if caller else None,
    )
    sealed = services.vault.seal(msgspec.json.encode(flow).decode())
    state = issue_token(db, "oidc", sealed, _LIFE)
    return OidcPage(url=exchange.page(state, flow.nonce, flow.verifier, body.again))


@router.get("/{provider}/callback", status_code=303, response_class=RedirectResponse)
async def finish_oidc(
    _: Anyone,
    provider: Id,
    request: Request,
    services: Shared,
    state: Line = "",
    code: Annotated[Text, Query(max_length=8000)] = "",
) -> RedirectResponse:
    try:
        flow, issuing = await _spend_state(services, provider, state, _cookie(request, services))
        if not code:
            raise SignInError("declined")
        exchange = Exchange(services, issuing, await discover(services, issuing.issuer))
        claims = await exchange.claims(code, flow.nonce, flow.verifier)
        response = RedirectResponse(flow.next, 303)
        async with services.db.transaction() as db:
            if flow.session:
                await _renew(db, flow.session, issuing, claims)
            else:
                user = await admit(db, services.options, issuing, claims, flow.invitation)
                start_session(db, services.options, response, user.id, _proved_at(claims))
                await audit_account(db, user, "account.signed_in", issuing.issuer)
    except SignInError as error:
        if error.reason == "provider":
            _log.warning("A sign-in through %s failed. %s", provider, error)
        return RedirectResponse(f"/sign-in?error={error.reason}", 303)
    return response


def _cookie(request: Request, services: Services) -> str:
    return request.cookies.get(cookie_name(services.options) + _COOKIE_SUFFIX, "")


async def _spend_state(
    services: Services, name: str, state: str, browser: str
) -> tuple[_Flow, Provider]:
    try:
        async with services.db.transaction() as db:
            sealed = await redeem_token(db, "oidc", state)
    except Refusal:
        raise SignInError("expired") from None
    flow = msgspec.json.decode(services.vault.open(sealed), type=_Flow)
    provider = await provider_named(services, name)
    is_same_browser = hmac.compare_digest(flow.browser, digest(browser))
    if not (
        is_same_browser and provider and (name, provider.issuer) == (flow.provider, flow.issuer)
    ):
        raise SignInError("expired")
    return flow, provider


async def _renew(db: AsyncSession, session: str, provider: Provider, claims: Claims) -> None:
    if not (user := await known_user(db, provider, claims)):
        raise SignInError("other_account")
    if (claims.auth_time or 0) < time.time() - RECENT.total_seconds():
        raise SignInError("not_fresh")
    theirs = update(BrowserSession).filter_by(id=session, user_id=user.id)
    renewal = theirs.values(authenticated_at=_proved_at(claims))
    if not await db.scalar(renewal.returning(BrowserSession.id)):
        raise SignInError("other_account")


def _proved_at(claims: Claims) -> datetime:
    """A provider that still knew the browser asked for nothing, so that is no recent sign-in."""
    return datetime.fromtimestamp(min(claims.auth_time or 0, time.time()), UTC)
