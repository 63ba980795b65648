"""Starts the reply to a message from an editor."""

from sqlalchemy import delete, func, select

from handrail.server.access import Actor
from handrail.server.database import upsert
from handrail.server.errors import Refusal
from handrail.server.hosted.control import new_chat, start_turn
from handrail.server.hosted.finding import agent_of
from handrail.server.hosted.tables import Chat, StoredItem
from handrail.server.hosted.turn import Order
from handrail.server.link.shapes import EditorMessage, checked
from handrail.server.link.standing import Standing
from handrail.server.link.tables import EditorLink
from handrail.server.services import Services

_GONE = "This chat is not on the server. It may have been deleted there: start a new chat."


async def open_link(
    services: Services, actor: Actor, link_id: str, message: EditorMessage, begun: Standing | None
) -> str:
    """Gives the chat. `begun` is what an attempt that broke off has left."""
    words = message.words
    order = Order(
        words.text,
        "editor",
        message.read_only,
        words.context,
        checked(words.images),
        {"link": link_id},
        words.standing,
    )
    async with services.db.session() as db:
        agent = await agent_of(db, actor.org_id, message.agent)
        if not agent.editor_access:
            raise Refusal(
                403,
                f"{agent.name} does not have Editor access. An admin can turn it on in the portal.",
                "no_editor_access",
            )
        own = select(Chat.id).filter_by(id=message.chat, agent_id=agent.id, user_id=actor.user_id)
        if message.chat and not await db.scalar(own):
            raise Refusal(404, _GONE)
    chat = (begun.chat if begun else message.chat) or (
        await new_chat(services, agent, actor.user_id)
    ).id
    async with services.db.transaction() as db:
        last = await db.scalar(select(func.max(StoredItem.id)).filter_by(chat_id=chat))
        row = {"id": link_id, "org_id": actor.org_id, "chat_id": chat, "after_item": last or 0}
        await db.execute(upsert(db, EditorLink).values(row).on_conflict_do_nothing())
        chat = (await db.get_one(EditorLink, link_id)).chat_id
    try:
        await start_turn(services, chat, link_id, order)
    except Refusal:
        if not message.chat:
            async with services.db.transaction() as db:
                await db.execute(delete(Chat).filter_by(id=chat, status="new"))
        raise
    return chat
