"""The agent writes only the notes of the member that it is talking to."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.protocol.errors import HandrailError
from handrail.records.memory.terms import terms_in
from handrail.server.abilities.kit import Ability, plain_tool
from handrail.server.abilities.memory import notes
from handrail.server.abilities.tables import Memory
from handrail.server.hosted.turn import Turn
from handrail.tools.base import AnyTool, Arguments, Outcome, count

PROMPT_CHARACTERS = 4000  # of shared notes, and again of the member's
RESULT_CHARACTERS = 10_000
_NoteId = Annotated[str, Meta(pattern="^[0-9a-f]{1,64}$")]


class Remember(Arguments, frozen=True):
    text: Annotated[str, Meta(max_length=notes.MAX_CHARACTERS)]
    replaces: Annotated[_NoteId, Meta(description="The id of a note that it outdates")] | None = (
        None
    )


class Recall(Arguments, frozen=True):
    query: Annotated[str, Meta(max_length=500)]


class Forget(Arguments, frozen=True):
    id: _NoteId


async def memory(turn: Turn, db: AsyncSession, membership_id: str) -> Ability:
    database, visible = turn.services.db, notes.visible(turn.agent.id, membership_id)

    async def delete(db: AsyncSession, id: str) -> None:
        note = await db.scalar(visible.filter_by(id=id))
        if note is None:
            raise HandrailError("There is no note with that id. Look with recall.")
        if note.shared:
            raise HandrailError("That note is the team's. Only an admin can change it.")
        await db.delete(note)
        await db.flush()

    async def remember(arguments: Remember) -> Outcome:
        text = arguments.text.replace("\0", "").strip()
        if not text or turn.redactor.mask(text) != text:
            raise HandrailError("Not saved: a note needs some text, and may hold no secret.")
        async with database.transaction() as db:
            if arguments.replaces:
                await delete(db, arguments.replaces)
            note = await notes.add(db, turn.agent.id, membership_id, text)
        return Outcome(f"Saved as {note.id}.", "saved, for your chats only")

    async def forget(arguments: Forget) -> Outcome:
        async with database.transaction() as db:
            await delete(db, arguments.id)
        return Outcome("Deleted.", "deleted")

    async def recall(arguments: Recall) -> Outcome:
        async with database.session() as db:
            known = list(await db.scalars(visible))
        wanted = set(terms_in(arguments.query))
        scores = {note: len(wanted.intersection(terms_in(note.text))) for note in known}
        found = sorted((n for n in known if scores[n] or not wanted), key=lambda n: -scores[n])
        rows = _rows(found, RESULT_CHARACTERS)
        return Outcome("\n".join(rows) or "No note matches.", count(len(found), "note"))

    tools: list[AnyTool] = [
        plain_tool(
            "remember",
            "other",
            "Save a lasting fact or preference for later chats with this user alone.",
            Remember,
            lambda arguments: f"Remember: {arguments.text}",
            remember,
        ),
        plain_tool(
            "recall",
            "search",
            "Search your saved notes by words.",
            Recall,
            lambda arguments: f"Recall {arguments.query}",
            recall,
        ),
        plain_tool("forget", "other", "Delete a note.", Forget, lambda _: "Forget a note", forget),
    ]
    known = list(await db.scalars(visible))
    rows = _rows((note for note in known if note.shared), PROMPT_CHARACTERS)
    rows += _rows((note for note in known if not note.shared), PROMPT_CHARACTERS)
    return Ability(tools, "\n".join(["Your notes, which may be outdated:", *rows]) * bool(rows))


def _rows(found: Iterable[Memory], room: int) -> list[str]:
    rows: list[str] = []
    for note in found:
        row = f"[{'team' if note.shared else note.id}] {' '.join(note.text.split())}"
        if (room := room - len(row)) < 0:
            return [*rows, "[There are more: search them with recall.]"]
        rows.append(row)
    return rows
