"""Whether a reply may still use the editor. It is read afresh for every call and result."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.hosted.tables import Agent, Chat, TurnRecord
from handrail.server.link.tables import EditorLink

TURNED_OFF = "Editor access was turned off for this agent."
NO_ANSWER = "The editor did not answer in time."


@dataclass(frozen=True)
class Standing:
    chat: str
    turn: str | None  # None until it has been started
    after_item: int
    closed: str | None
    is_at_work: bool  # the reply has neither ended nor been asked to stop

    @property
    def is_open(self) -> bool:
        return self.is_at_work and not self.closed


def topic_of(link_id: str) -> str:
    return f"editor:{link_id}"


async def standing_of(db: AsyncSession, link_id: str) -> Standing | None:
    is_its_turn = (TurnRecord.chat_id == Chat.id) & (TurnRecord.command_id == EditorLink.id)
    query = (
        select(EditorLink, Chat, Agent.editor_access, TurnRecord.id)
        .select_from(EditorLink)
        .join(Chat, Chat.id == EditorLink.chat_id)
        .join(Agent, Agent.id == Chat.agent_id)
        .outerjoin(TurnRecord, is_its_turn)
        .where(EditorLink.id == link_id)
    )
    if not (row := (await db.execute(query)).first()):
        return None
    link, chat, has_access, turn = row
    is_at_work = turn is not None and chat.running_turn == turn and not chat.stop_reason
    closed = link.closed or (TURNED_OFF if is_at_work and not has_access else None)
    return Standing(chat.id, turn, link.after_item, closed, is_at_work)
