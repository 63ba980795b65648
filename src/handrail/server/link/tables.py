from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from handrail.server.database import OrgId, Record


class EditorLink(Record):
    """One message from an engine. Its id is a digest of the member and of that engine's token."""

    __tablename__ = "editor_links"
    org_id: Mapped[OrgId]
    chat_id: Mapped[str] = mapped_column(ForeignKey("chats.id", ondelete="CASCADE"), index=True)
    after_item: Mapped[int]  # the reply's items have higher ids
    closed: Mapped[str | None]  # why the reply has lost the editor, which is for good


class EditorCall(Record):
    """Kept until the reply ends. Its id is the call's key."""

    __tablename__ = "editor_calls"
    link_id: Mapped[str] = mapped_column(
        ForeignKey("editor_links.id", ondelete="CASCADE"), index=True
    )
    name: Mapped[str]
    arguments: Mapped[bytes]
    beats: Mapped[int] = mapped_column(default=0)  # rises while the engine works on it
    result: Mapped[bytes | None]
