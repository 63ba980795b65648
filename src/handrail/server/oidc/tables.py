from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped

from handrail.server.database import OrgId, Record, UserId


class OwnProvider(Record):
    __tablename__ = "oidc_providers"
    __table_args__ = (UniqueConstraint("org_id"),)
    org_id: Mapped[OrgId]
    issuer: Mapped[str]
    client_id: Mapped[str]
    sealed_secret: Mapped[str]


class Identity(Record):
    """Who a provider's subject is here. No email address changes that."""

    __tablename__ = "oidc_identities"
    __table_args__ = (UniqueConstraint("provider", "issuer", "subject"),)
    user_id: Mapped[UserId]
    provider: Mapped[str]  # "google", or the id of the organization
    issuer: Mapped[str]
    subject: Mapped[str]
