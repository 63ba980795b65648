from datetime import datetime

from sqlalchemy import BigInteger, Double, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from handrail.server.database import Base, OrgId, Record, UserId


class ModelProvider(Record):
    __tablename__ = "model_providers"
    __table_args__ = (UniqueConstraint("org_id", "name"),)
    org_id: Mapped[OrgId]
    name: Mapped[str]
    kind: Mapped[str]  # a name in models/providers.py
    base_url: Mapped[str]
    sealed_key: Mapped[str | None]
    enabled: Mapped[bool] = mapped_column(default=True)


class EnabledModel(Base):
    __tablename__ = "enabled_models"
    provider_id: Mapped[str] = mapped_column(
        ForeignKey("model_providers.id", ondelete="CASCADE"), primary_key=True
    )
    name: Mapped[str] = mapped_column(primary_key=True)
    reported: Mapped[str]  # by the provider, and
    chosen: Mapped[str]  # by an admin: both ModelSettings, as JSON
    provider: Mapped[ModelProvider] = relationship(lazy="raise")


class Budget(Base):
    """US dollars a calendar month."""

    __tablename__ = "budgets"
    org_id: Mapped[OrgId] = mapped_column(primary_key=True, index=False)
    organization_usd: Mapped[float | None] = mapped_column(Double)
    member_usd: Mapped[float | None] = mapped_column(Double)


class MemberBudget(Base):
    __tablename__ = "member_budgets"
    org_id: Mapped[OrgId] = mapped_column(primary_key=True, index=False)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    usd: Mapped[float] = mapped_column(Double)


class Hold(Base):
    """The worst case of a request in flight. Its node keeps it from expiring."""

    __tablename__ = "holds"
    id: Mapped[str] = mapped_column(primary_key=True)
    org_id: Mapped[OrgId]
    month: Mapped[str]
    user_id: Mapped[str]
    model: Mapped[str]
    usd: Mapped[float | None] = mapped_column(Double)
    expires_at: Mapped[datetime]


class Spending(Base):
    """It outlives the member, whose spending still counts against the organization's budget."""

    __tablename__ = "spending"
    org_id: Mapped[OrgId] = mapped_column(primary_key=True, index=False)
    month: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[str] = mapped_column(primary_key=True)
    model: Mapped[str] = mapped_column(primary_key=True)
    requests: Mapped[int] = mapped_column(BigInteger)
    failed_requests: Mapped[int] = mapped_column(BigInteger)  # for which nothing is billed
    unresolved_requests: Mapped[int] = mapped_column(BigInteger)  # that gave no final count
    unpriced_requests: Mapped[int] = mapped_column(BigInteger)
    input_tokens: Mapped[int] = mapped_column(BigInteger)
    cached_input_tokens: Mapped[int] = mapped_column(BigInteger)
    output_tokens: Mapped[int] = mapped_column(BigInteger)
    settled_usd: Mapped[float] = mapped_column(Double)
    unresolved_usd: Mapped[float] = mapped_column(Double)
