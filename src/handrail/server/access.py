"""Who may call a route. Each route takes exactly one of the dependencies at the end."""

import hmac
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any, TypeVar, get_args

from fastapi import Depends
from sqlalchemy import Executable, bindparam, select, update
from sqlalchemy.ext.asyncio import AsyncSession
from starlette.requests import HTTPConnection

from handrail.server.accounts.credentials import cookie_name, csrf_token
from handrail.server.accounts.tables import ApiKey, BrowserSession, Membership, Role, User
from handrail.server.database import Database, Record, now
from handrail.server.errors import Refusal, not_found
from handrail.server.options import PREFIX
from handrail.server.services import Services, Shared
from handrail.server.shapes import Id
from handrail.server.vault import digest

R = TypeVar("R", bound=Record)
RECENT = timedelta(minutes=10)
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
NO_ACCESS = "Your session, key or membership has ended. Sign in again."
_ROLES = get_args(Role)
_USE_NOTED_EVERY = timedelta(minutes=5)


@dataclass(frozen=True)
class Caller:
    user_id: str
    email: str
    name: str
    key_id: str | None = None
    session_id: str | None = None
    authenticated_at: datetime | None = None  # of a session

    def require_browser(self) -> None:
        if self.session_id is None:
            raise Refusal(403, "An API key cannot do this. Use the portal.", "browser_only")

    def require_recent(self) -> None:
        self.require_browser()
        if self.authenticated_at is None or now() - self.authenticated_at > RECENT:
            raise Refusal(403, "This needs a recent sign-in. Sign in again.", "reauthenticate")


@dataclass(frozen=True, kw_only=True)
class Actor(Caller):
    """A caller within one organization."""

    org_id: str
    role: Role

    def is_at_least(self, role: Role) -> bool:
        return _ROLES.index(self.role) >= _ROLES.index(role)

    def require(self, role: Role) -> None:
        if not self.is_at_least(role):
            raise Refusal(403, f"This needs the role {role}. Ask an {role} of the organization.")


def _holder_of(table: type[ApiKey] | type[BrowserSession], *more: Any) -> Executable:
    """The user and their role in one query, which is built once: every request needs it."""
    in_org = (Membership.user_id == User.id) & (Membership.org_id == bindparam("org"))
    query = select(table.id, table.user_id, User.email, User.name, Membership.role, *more)
    query = query.join_from(table, User).outerjoin(Membership, in_org)
    return query.where(table.digest == bindparam("digest"))


_BY_KEY = _holder_of(ApiKey, ApiKey.used_at)
_BY_SESSION = _holder_of(BrowserSession, BrowserSession.authenticated_at, BrowserSession.expires_at)
_Identity = tuple[Caller | None, Role | None]


def not_a_member() -> Refusal:
    """The same whether or not the organization exists."""
    advice = "Select another, or ask one of its admins for an invitation."
    return Refusal(404, f"You are not a member of that organization. {advice}")


async def owned(db: AsyncSession, table: type[R], id: str, actor: Actor, what: str) -> R:
    """The row with this id, if its `org_id` is the actor's."""
    row = await db.scalar(select(table).filter_by(id=id, org_id=actor.org_id))
    if row is None:
        raise not_found(what)
    return row


async def role_of(db: AsyncSession, org_id: str, user_id: str) -> Role | None:
    return await db.scalar(select(Membership.role).filter_by(org_id=org_id, user_id=user_id))


async def still_current(db: AsyncSession, actors: set[Actor]) -> set[Actor]:
    """For whatever outlasts a request: those whose credential and membership still stand."""
    used = {actor.key_id or actor.session_id for actor in actors}
    keys = select(ApiKey.id).where(ApiKey.id.in_(used))
    sessions = select(BrowserSession.id).where(
        BrowserSession.id.in_(used), BrowserSession.expires_at > now()
    )
    valid = set(await db.scalars(keys.union_all(sessions)))
    theirs = Membership.user_id.in_({actor.user_id for actor in actors})
    rows = await db.execute(select(Membership.org_id, Membership.user_id).where(theirs))
    members = {tuple(row) for row in rows}
    return {
        actor
        for actor in actors
        if (actor.key_id or actor.session_id) in valid and (actor.org_id, actor.user_id) in members
    }


async def identify(connection: HTTPConnection, services: Services) -> Caller | None:
    return (await _identify(connection, services, org=""))[0]


async def _identify(connection: HTTPConnection, services: Services, org: str) -> _Identity:
    scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return await _by_key(services.db, secret.strip(), org)
    token = connection.cookies.get(cookie_name(services.options))
    found = token and await services.db.shortcuts.first(_BY_SESSION, digest=digest(token), org=org)
    if not token or not found or found.expires_at <= now():
        return None, None
    sent = connection.headers.get("x-csrf-token", "")
    is_safe = connection.scope.get("method", "GET") in SAFE_METHODS
    if not is_safe and not hmac.compare_digest(sent.encode(), csrf_token(token).encode()):
        raise Refusal(403, "The X-CSRF-Token header is missing or old. Reload the page.", "csrf")
    caller = Caller(found.user_id, found.email, found.name, None, found.id, found.authenticated_at)
    return caller, found.role


async def _by_key(database: Database, secret: str, org: str) -> _Identity:
    if not (found := await database.shortcuts.first(_BY_KEY, digest=digest(secret), org=org)):
        return None, None
    if found.used_at is None or now() - found.used_at > _USE_NOTED_EVERY:
        async with database.transaction() as db:
            await db.execute(update(ApiKey).filter_by(id=found.id).values(used_at=now()))
    return Caller(found.user_id, found.email, found.name, key_id=found.id), found.role


def _known(caller: Caller | None) -> Caller:
    if caller is None:
        message = "You are not signed in, or your session or key has ended. Sign in again."
        raise Refusal(401, message, headers={"WWW-Authenticate": "Bearer"})
    return caller


async def _anyone() -> None:
    pass


async def _signed_in(connection: HTTPConnection, services: Shared) -> Caller:
    return _known(await identify(connection, services))


async def _in_browser(connection: HTTPConnection, services: Shared) -> Caller:
    caller = await _signed_in(connection, services)
    caller.require_browser()
    return caller


async def _monitor(connection: HTTPConnection, services: Shared) -> None:
    token, sent = services.options.metrics_token, connection.headers.get("authorization", "")
    if not token or not hmac.compare_digest(digest(sent), digest(f"Bearer {token}")):
        message = f"Set {PREFIX}METRICS_TOKEN on the server, and send it as a bearer token."
        raise Refusal(401, message, headers={"WWW-Authenticate": "Bearer"})


@dataclass(frozen=True)
class _InOrganization:
    role: Role
    is_recent: bool = False

    async def __call__(self, org: Id, connection: HTTPConnection, services: Shared) -> Actor:
        found, role = await _identify(connection, services, org)
        caller = _known(found)
        if role is None:
            raise not_a_member()
        actor = Actor(**vars(caller), org_id=org, role=role)
        actor.require(self.role)
        if self.is_recent:
            actor.require_recent()
        return actor


LEVELS: dict[object, str] = {
    _anyone: "anyone",
    _monitor: "monitor",
    _signed_in: "signed-in",
    _in_browser: "in-browser",
    _InOrganization("member"): "member",
    _InOrganization("admin"): "admin",
    _InOrganization("owner"): "owner",
    _InOrganization("admin", is_recent=True): "recent-admin",
}

Anyone = Annotated[None, Depends(_anyone)]
Monitor = Annotated[None, Depends(_monitor)]  # has the operator's token for metrics
SignedIn = Annotated[Caller, Depends(_signed_in)]
InBrowser = Annotated[Caller, Depends(_in_browser)]  # signed in, and not by an API key
Member = Annotated[Actor, Depends(_InOrganization("member"))]
Admin = Annotated[Actor, Depends(_InOrganization("admin"))]
Owner = Annotated[Actor, Depends(_InOrganization("owner"))]
RecentAdmin = Annotated[Actor, Depends(_InOrganization("admin", is_recent=True))]
