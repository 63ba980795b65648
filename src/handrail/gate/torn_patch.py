"""After a crash in the middle of a patch, leaves all of its files changed or none."""

from collections.abc import Callable
from contextlib import suppress

from handrail.host import entries, files
from handrail.host.baseline.findings import Findings
from handrail.host.entries import Entry
from handrail.protocol.changes import Change, Version
from handrail.protocol.effects import WriteFiles
from handrail.protocol.errors import HandrailError

Blob = Callable[[str], bytes | None]


def mend(effect: WriteFiles, blob: Blob, found: Findings) -> list[Change]:
    """Gives the changes that stand. A file that the user has changed since is left alone."""
    on_disk = [write.change for write in effect.writes if not write.in_buffer]
    for change in on_disk:
        before, after = _entry(change.before, blob), _entry(change.after, blob)
        with suppress(OSError, HandrailError):
            if after:
                old = before.content if before else None
                files.tidy_interrupted_write(change.path, old, after.content)
    written = [change for change in on_disk if _holds(change.path, change.after)]
    if any(_holds(change.path, change.before) for change in on_disk):
        return [change for change in written if not _take_back(change, blob)]
    found.not_covered += (
        f"what the interrupted patch did to the unsaved {write.place.shown}"
        for write in effect.writes
        if write.in_buffer
    )
    return written


def _entry(version: Version | None, blob: Blob) -> Entry | None:
    content = blob(version.digest) if version else None
    return Entry(content, version.mode) if version and content is not None else None


def _holds(path: str, version: Version | None) -> bool:
    try:
        entry = entries.read(path)
    except (OSError, HandrailError):
        return False
    if not (entry and version):
        return not (entry or version)
    return files.digest(entry.content) == version.digest and version.mode in (0, entry.mode)


def _take_back(change: Change, blob: Blob) -> bool:
    if (before := _entry(change.before, blob)) is None and change.before:
        return False
    try:
        entries.put(change.path, entries.read(change.path), before)
    except (OSError, HandrailError):
        return False
    if change.old_folder:
        entries.remove_empty_folders(change.path, change.old_folder)
    return True
