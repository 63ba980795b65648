from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from handrail.server.database import Base, OrgId


class Trial(Base):
    """One for each person who has owned an organization. It outlives both."""

    __tablename__ = "trials"
    owner: Mapped[str] = mapped_column(primary_key=True)  # the digest of an email address
    ends_at: Mapped[datetime]


class Plan(Base):
    __tablename__ = "plans"
    org_id: Mapped[OrgId] = mapped_column(primary_key=True, index=False)
    trial_ends_at: Mapped[datetime]
    customer: Mapped[str | None] = mapped_column(unique=True)  # Stripe's ids
    checkout: Mapped[str | None]
    # The rest is a copy of what Stripe last said.
    subscription: Mapped[str | None]
    status: Mapped[str | None]
    interval: Mapped[str | None]
    period_start: Mapped[datetime | None]
    period_end: Mapped[datetime | None]
    cancel_at: Mapped[datetime | None]
    # Questions to Stripe are numbered, so that a late answer cannot replace a newer one.
    asked: Mapped[int] = mapped_column(default=0)
    answered: Mapped[int] = mapped_column(default=0)

    @property
    def is_subscribed(self) -> bool:
        return self.status not in (None, "canceled")
