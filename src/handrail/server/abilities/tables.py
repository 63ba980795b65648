"""What belongs to a member is tied to the membership, and so goes when they leave."""

from datetime import datetime
from typing import Annotated

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from handrail.server.database import Base, OrgId, Record, UserId, now

_OF_AGENT = Annotated[str, mapped_column(ForeignKey("agents.id", ondelete="CASCADE"), index=True)]
_OF_MEMBER = Annotated[
    str, mapped_column(ForeignKey("memberships.id", ondelete="CASCADE"), index=True)
]


class Switches(Base):
    """An agent with no row has the defaults."""

    __tablename__ = "agent_switches"
    agent_id: Mapped[str] = mapped_column(
        ForeignKey("agents.id", ondelete="CASCADE"), primary_key=True
    )
    searches_web: Mapped[bool]
    shares_workspace: Mapped[bool]


class Folder(Base):
    """A workspace on disk. The row outlasts its agent or member, to say what is to be removed.

    A folder with no row is never removed: the server may have been given the wrong database.
    """

    __tablename__ = "workspace_folders"
    name: Mapped[str] = mapped_column(primary_key=True)
    agent_id: Mapped[str | None] = mapped_column(
        ForeignKey("agents.id", ondelete="SET NULL"), index=True
    )
    membership_id: Mapped[str | None] = mapped_column(
        ForeignKey("memberships.id", ondelete="SET NULL"), index=True
    )
    is_shared: Mapped[bool]
    removed_at: Mapped[datetime | None]


class Memory(Record):
    __tablename__ = "memories"
    agent_id: Mapped[_OF_AGENT]
    membership_id: Mapped[str | None] = mapped_column(  # None if it is for all members
        ForeignKey("memberships.id", ondelete="CASCADE"), index=True
    )
    text: Mapped[str]
    updated: Mapped[datetime] = mapped_column(default=now, onupdate=now)

    @property
    def shared(self) -> bool:
        return self.membership_id is None


class StoredSkill(Record):
    __tablename__ = "skills"
    __table_args__ = (UniqueConstraint("agent_id", "name"),)
    agent_id: Mapped[_OF_AGENT]
    name: Mapped[str]
    description: Mapped[str]
    is_for_model: Mapped[bool]
    text: Mapped[str] = mapped_column(deferred=True, deferred_group="content")
    files: Mapped[dict[str, str]] = mapped_column(JSON, deferred=True, deferred_group="content")
    updated: Mapped[datetime] = mapped_column(default=now, onupdate=now)


class Integration(Record):
    __tablename__ = "integrations"
    __table_args__ = (UniqueConstraint("agent_id", "name"),)
    agent_id: Mapped[_OF_AGENT]
    name: Mapped[str]
    url: Mapped[str]
    header_names: Mapped[list[str]] = mapped_column(JSON)
    sealed_headers: Mapped[str]
    catalog: Mapped[bytes]  # what it offered when it was last asked, so a turn need not ask
    problem: Mapped[str]


class Routine(Record):
    __tablename__ = "routines"
    org_id: Mapped[OrgId]
    agent_id: Mapped[_OF_AGENT]
    membership_id: Mapped[_OF_MEMBER]
    user_id: Mapped[UserId]
    name: Mapped[str]
    prompt: Mapped[str]
    cron: Mapped[str]
    time_zone: Mapped[str]
    read_only: Mapped[bool]
    enabled: Mapped[bool]
    last_due: Mapped[datetime | None]  # the latest time of its schedule that was dealt with
    last_run: Mapped[datetime | None]
    last_chat: Mapped[str | None] = mapped_column(
        ForeignKey("chats.id", ondelete="SET NULL"), index=True
    )
    problem: Mapped[str] = mapped_column(default="")


class SentFile(Record):
    """The very bytes that were scanned, whatever becomes of the file in the workspace."""

    __tablename__ = "sent_files"
    chat_id: Mapped[str] = mapped_column(ForeignKey("chats.id", ondelete="CASCADE"), index=True)
    name: Mapped[str]
    size: Mapped[int]
    content: Mapped[bytes]
