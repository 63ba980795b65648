"""A run is a new chat of the routine's owner, so it is theirs to read, to stop and to pay for."""

from contextlib import suppress
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from dbos import DBOS
from sqlalchemy import delete, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.protocol.errors import HandrailError
from handrail.server import durable
from handrail.server.abilities.tables import Routine
from handrail.server.database import lock, new_id, now
from handrail.server.errors import Refusal, not_found
from handrail.server.hosted.control import start_turn
from handrail.server.hosted.tables import Chat
from handrail.server.hosted.turn import Order
from handrail.server.services import Services
from handrail.server.vault import digest

TOO_LATE = timedelta(minutes=5)  # what waited through a downtime is dropped
_STARTING = timedelta(minutes=1)
_BUSY = "The previous run had not ended. Wait for it, or stop it."
_UNATTENDED = "This is a scheduled routine, and nobody is there to answer questions. It is {}."


@DBOS.workflow(name="routine")
async def when_due(due: datetime, routine_id: str) -> None:
    await run_due(durable.services(), due, routine_id)


async def run_due(services: Services, due: datetime, routine_id: str) -> None:
    """However often and wherever it is called for one time, there is one run."""
    chat_id = digest(f"{routine_id} {due.timestamp()}")[:20]
    least = timedelta(seconds=services.options.routine_seconds)
    async with services.db.transaction() as db:
        await lock(db, Routine, routine_id)
        routine = await db.get(Routine, routine_id)
        if routine is None or not routine.enabled or now() - due > TOO_LATE:
            return
        if routine.last_chat != chat_id:  # or a node died after making the chat
            if routine.last_due and due - routine.last_due < least:
                return
            routine.last_due = due
            if await _is_busy(db, routine):
                routine.problem = _BUSY
                return
            await _add_chat(db, routine, chat_id)
    with suppress(HandrailError):  # the routine shows it
        await _start(services, routine, chat_id)


async def run_now(services: Services, routine_id: str) -> str:
    async with services.db.transaction() as db:
        await lock(db, Routine, routine_id)
        if (routine := await db.get(Routine, routine_id)) is None:
            raise not_found("routine")
        if await _is_busy(db, routine):
            raise Refusal(409, _BUSY, "busy")
        await _add_chat(db, routine, chat_id := new_id())
    await _start(services, routine, chat_id)
    return chat_id


async def _is_busy(db: AsyncSession, routine: Routine) -> bool:
    is_starting = (Chat.status == "new") & (Chat.created_at > now() - _STARTING)
    busy = select(Chat.id).where(Chat.running_turn.is_not(None) | is_starting)
    return bool(await db.scalar(busy.where(Chat.id == routine.last_chat)))


async def _add_chat(db: AsyncSession, routine: Routine, chat_id: str) -> None:
    owner = {"org_id": routine.org_id, "agent_id": routine.agent_id, "user_id": routine.user_id}
    db.add(Chat(id=chat_id, title=routine.name, **owner))
    await db.flush()
    routine.last_chat, routine.last_run, routine.problem = chat_id, now(), ""


async def _start(services: Services, routine: Routine, chat_id: str) -> None:
    assert routine.last_run
    local = routine.last_run.astimezone(ZoneInfo(routine.time_zone))
    context = _UNATTENDED.format(f"{local:%A, %Y-%m-%d %H:%M} in {routine.time_zone}")
    order = Order(routine.prompt, "routine", routine.read_only, context)
    try:
        await start_turn(services, chat_id, "routine", order)
    except HandrailError as error:
        async with services.db.transaction() as db:
            await db.execute(update(Routine).filter_by(id=routine.id).values(problem=str(error)))
            await db.execute(delete(Chat).filter_by(id=chat_id, status="new"))
        raise
