"""The backups that this workspace has written or read, and what was seen of each."""

import os

import msgspec

from handrail.engine.backup import actions
from handrail.engine.backup.standing import standing
from handrail.engine.connection import Connection
from handrail.engine.inspectors.base import Action
from handrail.engine.inspectors.paging import END, amount, filled, number_cursor, when
from handrail.engine.service import Service
from handrail.protocol.errors import UsageError
from handrail.protocol.methods.inspect import Field, Link, Offer, Page, Query, Row
from handrail.store.publications import Publication

ACTIONS: dict[str, Action] = {
    "create": actions.create,
    "verify": actions.verify,
    "restore": actions.restore,
}
_ID_CHARACTERS = 12
_KEY = Field("key_file", "Key file (leave empty for Handrail's own)", kind="file")
_ARCHIVE = Field("archive", "Backup", kind="file")


async def read(engine: Service, query: Query, client: Connection) -> Page:
    table = engine.workspace.store.publications
    if query.subject:
        if not (publication := table.get(query.subject)):
            raise UsageError("No such backup is known here. See `handrail inspect publication`.")
        return _detail(publication)
    written = (p for p in table.newest(END, query.limit).values() if p.published)
    latest = next((os.path.dirname(publication.path) for publication in written), "")
    folder = Field("folder", "Folder to write it to", latest, "folder")
    recipients = Field("recipients", "Or public keys, with commas between them")
    page = Page(
        "Backups",
        ["Made", "Size", "Written", "Copy elsewhere", "Restore check", "File"],
        [],
        ["Handrail uploads nothing, and reports only what it has seen from this workspace."],
        offers=(
            Offer("create", "Create a backup", fields=(folder, _KEY, recipients)),
            Offer("verify", "Verify a file", fields=(_ARCHIVE, _KEY)),
            Offer("restore", "Restore from a file", fields=(_ARCHIVE, _KEY)),
        ),
    )
    found = table.newest(number_cursor(query, END), query.limit + 1)
    rows = ((number, _row(publication)) for number, publication in found.items())
    return filled(page, query, rows, "No backup has been made or read here yet.")


def _row(publication: Publication) -> Row:
    briefs = [claim.brief for claim in standing(publication)]
    name = os.path.basename(publication.path)
    cells = [when(publication.made), amount(publication.size), *briefs, name]
    link = Link("publication", publication.sha256[:_ID_CHARACTERS])
    return Row(cells, msgspec.to_builtins(publication), link)


def _detail(publication: Publication) -> Page:
    facts = [
        *((claim.name, claim.sentence) for claim in standing(publication)),
        ("Made", when(publication.made)),
        ("Chats", f"{publication.chats:,}"),
        ("Size", f"{publication.size:,} bytes"),
        ("SHA-256", publication.sha256),
        *(("Encrypted to", key) for key in publication.recipients),
    ]
    rows = [Row([name, value], {"name": name, "value": value}) for name, value in facts]
    given = {"archive": publication.path}
    offers = (
        Offer("verify", "Verify", given, (_KEY,)),
        Offer("restore", "Restore", given, (_KEY,)),
    )
    is_there = os.path.exists(publication.path)
    notes = [] if is_there else [f"There is no file at {publication.path} now."]
    title = os.path.basename(publication.path)
    return Page(title, ["What", "Seen"], rows, notes, offers=offers if is_there else ())
