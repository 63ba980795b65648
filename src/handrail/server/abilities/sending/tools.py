import asyncio
import posixpath
from typing import Annotated

from msgspec import Meta
from sqlalchemy import func, select

from handrail.host import files
from handrail.protocol.effects import ReadPath
from handrail.protocol.errors import HandrailError
from handrail.protocol.items import FileItem
from handrail.server.abilities.kit import Ability
from handrail.server.abilities.sending.scanning import scan
from handrail.server.abilities.tables import SentFile
from handrail.server.hosted.turn import Turn
from handrail.tools.base import Arguments, Bench, Outcome, Permit, Plan, Tool, count

MAX_FILE_BYTES = 20 * 2**20
MAX_CHAT_BYTES = 200 * 2**20


class SendFile(Arguments, frozen=True):
    path: str
    content: Annotated[str, Meta(description="Text to send under that name instead")] | None = None


def sending(turn: Turn) -> Ability:
    def prepare(arguments: SendFile, bench: Bench) -> Plan:
        place = bench.locate(arguments.path)

        async def execute(_: Permit) -> Outcome:
            if arguments.content is None:
                content = await asyncio.to_thread(_read, place.path)
            else:
                content = arguments.content.encode()
            return await _send(turn, _fit_name(place.shown), content)

        return Plan(ReadPath(place), execute)

    description = "Send the user a file from your workspace on the server, as a download."
    tool = Tool("send_file", "other", description, SendFile, lambda a: f"Send {a.path}", prepare)
    return Ability([tool])


def _read(path: str) -> bytes:
    try:
        content = files.read(path, MAX_FILE_BYTES)
    except (HandrailError, IsADirectoryError):
        most = MAX_FILE_BYTES >> 20
        raise HandrailError(f"Not sent: it must be an ordinary file of up to {most} MiB.") from None
    if content is None:
        raise HandrailError("Not sent: the workspace on the server has no such file.")
    return content


def _fit_name(path: str) -> str:
    """Unseen characters could turn the end of a name around, and so disguise its type."""
    name = "".join(c if c.isprintable() else "_" for c in posixpath.basename(path))
    return name[-200:].replace("\\", "_").strip(". ") or "file"


async def _send(turn: Turn, name: str, content: bytes) -> Outcome:
    services, journal, name = turn.services, turn.journal, turn.redactor.mask(name)
    verdict = await scan(content, services.options)
    async with services.db.transaction() as db:
        sent = await db.scalar(select(func.sum(SentFile.size)).filter_by(chat_id=turn.chat.id))
        if (sent or 0) + len(content) > MAX_CHAT_BYTES:
            most = MAX_CHAT_BYTES >> 20
            raise HandrailError(f"Not sent: a chat holds {most} MiB of files. Begin a new chat.")
        db.add(row := SentFile(chat_id=turn.chat.id, name=name, size=len(content), content=content))
    url = f"{services.options.public_url}/api/orgs/{turn.agent.org_id}/files/{row.id}"
    journal.write(items=[FileItem(journal.feed.new_id(), turn.id, name, row.size, verdict, url)])
    scanned = "scanned" if verdict == "clean" else "not scanned for viruses"
    return Outcome(f"The user has a link to {name} ({scanned}).", count(row.size, "byte"))
