from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from handrail.server.database import Record


class DeviceRequest(Record):
    __tablename__ = "device_requests"
    digest: Mapped[str] = mapped_column(unique=True)  # of the device code
    user_code: Mapped[str] = mapped_column(unique=True)
    device: Mapped[str]  # as it calls itself
    source: Mapped[str]
    expires_at: Mapped[datetime] = mapped_column(index=True)
    interval: Mapped[int]
    polled_at: Mapped[datetime | None]
    is_approved: Mapped[bool | None]
    # What ends the session, such as a new password, also voids an approval not yet collected.
    decided_in: Mapped[str | None] = mapped_column(
        ForeignKey("browser_sessions.id", ondelete="CASCADE"), index=True
    )
