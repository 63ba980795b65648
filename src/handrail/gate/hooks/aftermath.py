"""Adds to a call's outcome what its hooks said and changed."""

import os
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from handrail.agent.loop import Answered
from handrail.gate.checkpoints import Checkpoints
from handrail.gate.hooks.process import Ran
from handrail.host.baseline.findings import Findings
from handrail.host.diffs import count_lines
from handrail.host.text import decode, displayable
from handrail.protocol.changes import Change, Version
from handrail.protocol.effects import Place, WriteFile
from handrail.protocol.errors import HandrailError
from handrail.tools.base import Bench
from handrail.tools.documents import Document, load
from handrail.tools.paging import page

_FILES_NAMED = 20
_LINES_AROUND = 5


async def with_aftermath(
    answered: Answered,
    runs: Sequence[Ran],
    place: Place | None,
    checkpoints: Checkpoints,
    bench: Bench,
) -> Answered:
    entry, item = answered.entry, answered.item
    known = entry.seen.get(place.path) if place else None
    document = await _if_altered(place, known, bench) if place and known else None
    found = await checkpoints.end()  # the last wait: after it, a stop would lose what was found
    notes = [f"The user's hook failed: {ran.words}" for ran in runs if not ran.has_passed]
    marks = ["a hook failed"] * bool(notes)
    seen = entry.seen
    if document and known and (old := found.blobs.get(known) or bench.blob(known)) is not None:
        change = _cover(document, known, old, found)
        bench.coverage.note_written(WriteFile(document.place, change, in_buffer=False))
        seen = seen | {document.place.path: document.digest}
        notes.append(f"A hook then changed it. It now reads:\n{_new_text(document, old, bench)}")
    others = [change for change in found.changes if seen.get(change.path) != _digest(change)]
    notes += changed_by_hooks(others, bench)
    marks += ["a hook changed files"] * bool(found.changes)
    text = bench.redactor.mask("\n".join([entry.result.text, *notes]))
    entry = found.added_to(replace(entry, result=replace(entry.result, text=text), seen=seen))
    summary = ", ".join(filter(None, [item.summary, *marks]))
    failures = "".join(f"Hook {ran.words}\n" for ran in runs if not ran.has_passed)
    return Answered(entry, replace(item, summary=summary, text=item.text + failures), found.blobs)


def changed_by_hooks(changes: Sequence[Change], bench: Bench) -> list[str]:
    names = [change.shown for change in changes if not bench.privacy.objection(change.path)]
    listed = ", ".join(names[:_FILES_NAMED]) + ", and more" * (len(names) > _FILES_NAMED)
    return [f"A hook changed these, so read them again before an edit: {listed}"] * bool(names)


async def _if_altered(place: Place, known: str, bench: Bench) -> Document | None:
    with suppress(OSError, HandrailError):
        document = await load(place, bench, None)
        if document and document.digest != known and not document.buffer and document.decode():
            return document
    return None


def _cover(document: Document, known: str, old: bytes, found: Findings) -> Change:
    """The baseline keeps no copy of an ignored file, but the edit did."""
    place = document.place
    if change := next((change for change in found.changes if change.path == place.path), None):
        return change
    versions = Version(known), Version(document.digest)
    change = Change(place.path, place.shown, *versions, None, *count_lines(old, document.raw))
    found.changes.append(change)
    found.blobs[document.digest] = document.raw
    for words in (found.also_changed, found.not_covered):
        words[:] = [each for each in words if not each.startswith(f"{place.shown} (")]
    return change


def _new_text(document: Document, old: bytes, bench: Bench) -> str:
    """From the first line that differs to the last."""
    now = document.view(document.decode().text, bench)
    before = ""
    with suppress(HandrailError):
        before = document.view(decode(old, document.encoding).text, bench)
    same_start = os.path.commonprefix([now, before]).count("\n")  # noqa: RUF071 (texts, not paths)
    same_end = os.path.commonprefix([now[::-1], before[::-1]]).count("\n")  # noqa: RUF071
    last = max(now.count("\n") + 1 - same_end, same_start + 1)
    return displayable(page(now, same_start - _LINES_AROUND, last + _LINES_AROUND).text)


def _digest(change: Change) -> str:
    return change.after.digest if change.after else ""
