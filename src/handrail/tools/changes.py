"""What `edit_file` and `write_file` share: the plan that writes."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from handrail.host import files
from handrail.host.diffs import diff
from handrail.host.paths import nearest_folder
from handrail.host.text import Decoded, displayable
from handrail.protocol.changes import Change, Version
from handrail.protocol.effects import Place, WriteFile
from handrail.protocol.errors import HandrailError
from handrail.tools import diagnostics, syntax
from handrail.tools.base import Bench, Outcome, Permit, Plan, count
from handrail.tools.documents import Document, load
from handrail.tools.guards import check_unmasked
from handrail.tools.paging import page
from handrail.tools.writing import write

_NOT_ON_DISK = {
    "buffer": "It is unsaved in the user's editor",
    "draft": "It is in the user's draft of the file, for them to review and apply",
}


def outdated(document: Document, bench: Bench, near: str = "") -> Outcome:
    """Drops a change that was made for other content, and shows what is there now."""
    text = document.view(document.decode().text, bench)
    line = text.count("\n", 0, max(text.find(near.strip().partition("\n")[0]), 0))
    return Outcome(
        f"Nothing was written: {document.place.shown} has changed since you last saw it. Keep "
        f"those changes, and redo yours if it is still needed. It now reads:\n"
        + page(text, line - 100).text,
        "the file changed meanwhile; nothing was written",
        failed=True,
        seen={document.place.path: document.digest},
    )


def check_size(size: int, bench: Bench) -> None:
    if size > bench.max_file_bytes:
        raise HandrailError(f"The file would be over {bench.max_file_bytes >> 20} MiB.")


def plan_write(
    place: Place,
    document: Document | None,
    before: Decoded,
    text: str,
    bench: Bench,
    note: str = "",
) -> Plan | Outcome:
    check_unmasked(text, before.text)
    content = before.encode(text)
    check_size(len(content), bench)
    if document and before.encode(before.text) != document.raw:
        raise HandrailError(f"Saving as {before.encoding} would change other bytes of this file.")
    if document and content == document.raw:
        return Outcome(f"{place.shown} already has this text.", "no change")
    buffer = document.buffer if document else None
    changes = diff(before.text, text)
    after = Version(files.digest(content))
    if document:
        change = Change(place.path, place.shown, Version(document.digest), after)
    else:
        change = Change(place.path, place.shown, None, after, nearest_folder(place.path))

    check = syntax.Check(place.path, displayable(before.text), displayable(text))

    async def execute(_: Permit) -> Outcome:
        tab = buffer.tab if buffer else bench.editors.tab(place.path)
        known_problems = await diagnostics.problems_before(tab)
        try:
            destination = await write(place, document, content, bench)
        except (files.FileChangedError, FileNotFoundError):
            if current := await load(place, bench, None):
                return outdated(current, bench)
            raise HandrailError(f"Nothing was written: {place.shown} is gone.") from None
        summary = f"+{changes.added} -{changes.removed}"
        said = f"{'Changed' if document else 'Created'} {place.shown} ({summary}).{note}"
        if destination != "disk":
            summary += ", unsaved" if destination == "buffer" else ", in the draft"
            said += f" {_NOT_ON_DISK[destination]}: commands still see the older text."
        if error := check.error():
            summary += ", syntax error"
            said += f"\nThis broke the file's syntax; fix it next. {error}"
        seen = after.digest
        with putting_off_a_stop():
            if problems := await diagnostics.new_problems(tab, known_problems, bench):
                summary += f", {count(len(problems), 'new problem')}"
                said += f"\n{diagnostics.listing(problems)}"
            if tab and (altered := await _altered(place, text, bench)):
                seen, said = altered[0], said + altered[1]
        return Outcome(said, summary, seen={place.path: seen})

    blobs = {after.digest: content} | ({document.digest: document.raw} if document else {})
    return Plan(WriteFile(place, change, bool(buffer)), execute, changes.text, blobs, check.start)


@contextmanager
def putting_off_a_stop() -> Iterator[None]:
    """Stop ends the wait, but not the task until the edit that was made has been recorded."""
    try:
        yield
    except asyncio.CancelledError:
        task = asyncio.current_task()
        assert task
        task.uncancel()
        task.cancel()


async def _altered(place: Place, text: str, bench: Bench) -> tuple[str, str] | None:
    """If an open file has other text than it was just given: its digest, and that text."""
    with suppress(OSError, HandrailError):  # the edit has been made, and must be recorded
        current = await load(place, bench, None)
        if current and (now := current.decode().text) != text:
            line = os.path.commonprefix([now, text]).count("\n")  # noqa: RUF071 (texts, not paths)
            shown = page(current.view(now, bench), line - 20).text
            return current.digest, f"\nIt has since changed in the editor, and now reads:\n{shown}"
    return None
