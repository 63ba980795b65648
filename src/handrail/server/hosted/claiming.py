"""Takes a turn for this node, and reads all that it needs from the database."""

from dataclasses import dataclass

from sqlalchemy import select, update

from handrail.policy.redaction import Redactor
from handrail.server.hosted.secrecy import redactor_for
from handrail.server.hosted.tables import Agent, Chat, StoredEntry, StoredItem, TurnRecord
from handrail.server.hosted.working_copy import WorkingCopy
from handrail.server.hosted.writers import Writers
from handrail.server.services import Services


@dataclass(frozen=True)
class Claim:
    record: TurnRecord
    chat: Chat
    agent: Agent
    copy: WorkingCopy
    redactor: Redactor


async def take(services: Services, turn_id: str, holder: str, is_again: bool) -> Chat | None:
    """None if the turn is over, or if `holder` had it and another has taken it since."""
    taking = (
        update(Chat).filter_by(running_turn=turn_id).values(epoch=Chat.epoch + 1, holder=holder)
    )
    if is_again:
        taking = taking.filter_by(holder=holder)
    async with services.the(Writers), services.db.transaction() as db:
        if chat := await db.scalar(taking.returning(Chat)):
            counted = update(TurnRecord).values(attempts=TurnRecord.attempts + 1)
            await db.execute(counted.filter_by(id=turn_id))
    return chat


async def load(services: Services, chat: Chat) -> Claim:
    async with services.db.session() as db:
        record = await db.get_one(TurnRecord, chat.running_turn)
        agent = await db.get_one(Agent, chat.agent_id)
        log = select(StoredEntry.entry).filter_by(chat_id=chat.id).order_by(StoredEntry.position)
        entries = (await db.scalars(log)).all()
        items = (await db.scalars(select(StoredItem.item).filter_by(chat_id=chat.id))).all()
        redactor = await redactor_for(services, db, chat.org_id)
    return Claim(record, chat, agent, WorkingCopy(chat.id, entries, items, chat.state), redactor)
