from sqlalchemy import JSON, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from handrail.server.database import OrgId, Record


class Credential(Record):
    __tablename__ = "credentials"
    __table_args__ = (UniqueConstraint("org_id", "name"),)
    org_id: Mapped[OrgId]
    name: Mapped[str]
    url: Mapped[str]  # the headers go to what is under this address, and nowhere else
    header_names: Mapped[list[str]] = mapped_column(JSON)
    sealed_headers: Mapped[str]
