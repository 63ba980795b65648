"""Which account a provider's word opens, or makes.

An organization's admins can make its provider say anything. So it deals only in accounts of that
organization's realm, and never finds one by its email address.
"""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.accounts.joining import join
from handrail.server.accounts.passwords import lock_others_out
from handrail.server.accounts.people import user_by_email
from handrail.server.accounts.tables import Invitation, Membership, User
from handrail.server.audit import audit_account
from handrail.server.database import now
from handrail.server.oidc.exchange import Claims
from handrail.server.oidc.failures import SignInError
from handrail.server.oidc.providers import GOOGLE, Provider
from handrail.server.oidc.tables import Identity
from handrail.server.options import Options
from handrail.server.shapes import normal_email
from handrail.server.vault import digest

_LONGEST_NAME = 100


async def known_user(db: AsyncSession, provider: Provider, claims: Claims) -> User | None:
    identities = select(User).join(Identity)
    return await db.scalar(
        identities.filter_by(provider=provider.name, issuer=provider.issuer, subject=claims.sub)
    )


async def admit(
    db: AsyncSession, options: Options, provider: Provider, claims: Claims, token: str | None
) -> User:
    """`token` is that of an invitation's link."""
    realm = "" if provider.name == GOOGLE else provider.name
    user = await known_user(db, provider, claims)
    if user is None:
        # The link shows that the invitation has reached this person, and only its realm trusts it.
        email = _email(claims, must_be_verified=not (realm and token))
        if realm:
            await _clear_place(db, email, realm)
        elif user := await _linked(db, email, claims):
            db.add(_identity(user, provider, claims))
    else:
        email = user.email
    # Someone who has an organization joins another only by its link, which asks first.
    belongs = user and await db.scalar(select(Membership.id).filter_by(user_id=user.id))
    invitations = [] if belongs and not token else await _invitations(db, email, realm, token)
    if not (invitations or belongs) and (realm or not (user or options.sign_up == "open")):
        raise SignInError("not_invited")
    if user is None:
        user = User(email=email, realm=realm, name=_name(claims, email), email_verified=True)
        db.add(user)
        await db.flush()
        db.add(_identity(user, provider, claims))
    for invitation in invitations:
        await join(db, invitation, user)
    return user


async def _invitations(
    db: AsyncSession, email: str, realm: str, token: str | None
) -> Sequence[Invitation]:
    live = select(Invitation).where(Invitation.expires_at > now())
    live = live.filter_by(org_id=realm) if realm else live
    wanted = live.filter_by(digest=digest(token)) if token else live.filter_by(email=email)
    found = (await db.scalars(wanted)).all()
    if token and not found:
        raise SignInError("invitation")
    if any(invitation.email != email for invitation in found):
        raise SignInError("other_email")
    if realm and any(invitation.role == "owner" for invitation in found):
        raise SignInError("owner")
    return found


async def _clear_place(db: AsyncSession, email: str, realm: str) -> None:
    """A newcomer inherits nothing from a former member who had the same address."""
    members = select(Membership.id).filter_by(org_id=realm).join(User)
    if await db.scalar(members.filter_by(email=email)):
        raise SignInError("has_account")
    if former := await db.scalar(select(User).filter_by(email=email, realm=realm)):
        former.realm = f"former {former.id}"  # not deleted, since what it spent still counts
        await lock_others_out(db, former, None)
        await db.execute(delete(Identity).filter_by(user_id=former.id))


async def _linked(db: AsyncSession, email: str, claims: Claims) -> User | None:
    """The ordinary account with this address, if Google knows who has the address today."""
    if (user := await user_by_email(db, email)) is None:
        return None
    has_another = await db.scalar(select(Identity.id).filter_by(user_id=user.id))
    if has_another or not (claims.hd or email.endswith("@gmail.com")):
        raise SignInError("has_account")
    if not user.email_verified:  # so whoever made the account may be someone else
        user.email_verified = True
        await lock_others_out(db, user, None)
    await audit_account(db, user, "account.linked_to_google")
    return user


def _identity(user: User, provider: Provider, claims: Claims) -> Identity:
    return Identity(
        user_id=user.id, provider=provider.name, issuer=provider.issuer, subject=claims.sub
    )


def _email(claims: Claims, must_be_verified: bool) -> str:
    if must_be_verified and not claims.email_verified:
        raise SignInError("no_email")
    try:
        return normal_email(claims.email or "")
    except ValueError:
        raise SignInError("no_email") from None


def _name(claims: Claims, email: str) -> str:
    name = "".join(filter(str.isprintable, claims.name or "")).strip()
    return (name or email.partition("@")[0])[:_LONGEST_NAME]
