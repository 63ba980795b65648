from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Index, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from handrail.server.database import Base, OrgId, Record, UserId, now

Role = Literal["member", "admin", "owner"]


class User(Record):
    __tablename__ = "users"
    __table_args__ = (UniqueConstraint("email", "realm"),)
    email: Mapped[str]
    # Empty, or the organization whose own provider vouches for the account. Its admins can then
    # sign in as it, so it reaches nothing else and holds no address against anyone.
    realm: Mapped[str] = mapped_column(default="")
    name: Mapped[str]
    email_verified: Mapped[bool] = mapped_column(default=False)
    password_hash: Mapped[str | None]


class Organization(Record):
    __tablename__ = "organizations"
    name: Mapped[str]


class Membership(Record):
    __tablename__ = "memberships"
    __table_args__ = (UniqueConstraint("org_id", "user_id"),)
    org_id: Mapped[OrgId]
    user_id: Mapped[UserId]
    role: Mapped[Role] = mapped_column(String)
    user: Mapped[User] = relationship(lazy="raise")
    organization: Mapped[Organization] = relationship(lazy="raise")


class BrowserSession(Record):
    __tablename__ = "browser_sessions"
    user_id: Mapped[UserId]
    digest: Mapped[str] = mapped_column(unique=True)
    authenticated_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime]


class ApiKey(Record):
    __tablename__ = "api_keys"
    user_id: Mapped[UserId]
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    hint: Mapped[str]  # its last characters
    used_at: Mapped[datetime | None]


class Invitation(Record):
    __tablename__ = "invitations"
    __table_args__ = (UniqueConstraint("org_id", "email"),)
    org_id: Mapped[OrgId]
    email: Mapped[str]
    role: Mapped[Role] = mapped_column(String)
    # It is void once the person who made it has left.
    inviter_id: Mapped[str] = mapped_column(ForeignKey("memberships.id", ondelete="CASCADE"))
    digest: Mapped[str] = mapped_column(unique=True)
    mailed: Mapped[bool]  # and shown to nobody, so that the link proves the address
    expires_at: Mapped[datetime]


class OneTimeToken(Base):
    __tablename__ = "one_time_tokens"
    digest: Mapped[str] = mapped_column(primary_key=True)
    purpose: Mapped[str]
    subject: Mapped[str]
    expires_at: Mapped[datetime]


class Attempts(Base):
    __tablename__ = "attempts"
    digest: Mapped[str] = mapped_column(primary_key=True)
    count: Mapped[int]
    expires_at: Mapped[datetime]


class AuditEntry(Record):
    __tablename__ = "audit_entries"
    __table_args__ = (Index(None, "org_id", "created_at"),)
    org_id: Mapped[str] = mapped_column(ForeignKey("organizations.id", ondelete="CASCADE"))
    actor: Mapped[str]  # an email address, which outlives the membership
    action: Mapped[str]
    target: Mapped[str]
