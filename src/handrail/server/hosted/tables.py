from datetime import datetime
from typing import Annotated, Literal

from sqlalchemy import ForeignKey, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from handrail.server.database import Base, OrgId, Record, UserId, now

ChatStatus = Literal["new", "running", "done", "failed", "paused", "cancelled"]
_OfChat = Annotated[
    str, mapped_column(ForeignKey("chats.id", ondelete="CASCADE"), primary_key=True)
]


class Agent(Record):
    __tablename__ = "agents"
    org_id: Mapped[OrgId]
    name: Mapped[str]
    instructions: Mapped[str]
    model: Mapped[str]
    editor_access: Mapped[bool] = mapped_column(default=False)


class Chat(Record):
    __tablename__ = "chats"
    org_id: Mapped[OrgId]
    agent_id: Mapped[str] = mapped_column(ForeignKey("agents.id", ondelete="CASCADE"), index=True)
    user_id: Mapped[UserId]
    title: Mapped[str]
    status: Mapped[ChatStatus] = mapped_column(String, default="new")
    updated: Mapped[datetime] = mapped_column(default=now)
    running_turn: Mapped[str | None] = mapped_column(index=True)
    stop_reason: Mapped[str | None]  # set when the running turn is asked to stop
    # It rises whenever a node takes a turn. Only the holder of the latest may write.
    epoch: Mapped[int] = mapped_column(default=0)
    holder: Mapped[str | None]  # by this it knows the epoch for its own, also after an outage
    revision: Mapped[int] = mapped_column(default=0)  # rises with each such write
    state: Mapped[bytes] = mapped_column(default=b"")


class TurnRecord(Record):
    __tablename__ = "turns"
    __table_args__ = (UniqueConstraint("chat_id", "command_id"),)
    chat_id: Mapped[str] = mapped_column(ForeignKey("chats.id", ondelete="CASCADE"))
    command_id: Mapped[str]
    digest: Mapped[str]  # of the order
    origin: Mapped[str]
    order: Mapped[bytes]  # redacted
    held_a_secret: Mapped[bool]
    attempts: Mapped[int] = mapped_column(default=0)


class StoredEntry(Base):
    __tablename__ = "chat_entries"
    chat_id: Mapped[_OfChat]
    position: Mapped[int] = mapped_column(primary_key=True)
    entry: Mapped[bytes]


class StoredItem(Base):
    __tablename__ = "chat_items"
    chat_id: Mapped[_OfChat]
    id: Mapped[int] = mapped_column(primary_key=True)
    item: Mapped[bytes]


class Heartbeat(Base):
    __tablename__ = "heartbeats"
    node: Mapped[str] = mapped_column(primary_key=True)
    count: Mapped[int]  # negative once the node has left in good order
