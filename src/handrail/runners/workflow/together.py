"""Writes several files so that all change or none. `gate/torn_patch.py` sees to a crash."""

import asyncio
from collections.abc import Sequence

from msgspec import Struct

from handrail.host import entries, files
from handrail.host.entries import Entry
from handrail.protocol.changes import Version
from handrail.protocol.effects import WriteFile
from handrail.protocol.errors import HandrailError, cause_of
from handrail.tools.base import Bench
from handrail.tools.changes import putting_off_a_stop
from handrail.tools.documents import Document, load
from handrail.tools.writing import write


class Step(Struct, frozen=True):
    write: WriteFile
    document: Document | None  # as it was read
    content: bytes | None  # None deletes it


async def write_together(steps: Sequence[Step], bench: Bench) -> list[str]:
    """Gives the files whose new text is not on the disk. A stop waits until it is over."""
    work = asyncio.create_task(_write_all(steps, bench))
    with putting_off_a_stop():
        try:
            await asyncio.wait([work])
        except asyncio.CancelledError:
            await asyncio.wait([work])
            raise
    return work.result()


async def _write_all(steps: Sequence[Step], bench: Bench) -> list[str]:
    for step in steps:
        if await load(step.write.place, bench, None) != step.document:
            raise HandrailError(_changed(step))
    begun, unsaved = list[Step](), list[str]()
    # Buffers come last, as only the disk can be put back after a crash.
    for step in sorted(steps, key=lambda step: step.write.in_buffer):
        try:
            begun.append(step)
            if not await _put(step, step.document, step.content, step.write.change.after, bench):
                unsaved.append(step.write.place.shown)
        except (OSError, HandrailError) as error:
            raise HandrailError(_failure(step, error, await _take_back(begun, bench))) from None
    return unsaved


async def _put(
    step: Step, found: Document | None, content: bytes | None, to: Version | None, bench: Bench
) -> bool:
    """Says whether it is on the disk."""
    place, mode = step.write.place, to.mode if to else 0
    if content is not None and not mode:
        return await write(place, found, content, bench) == "disk"
    if await bench.editors.is_unsaved(place.path):
        raise files.FileChangedError
    entry = entries.read(place.path)
    if (entry.content if entry else None) != (found.raw if found else None):
        raise files.FileChangedError
    entries.put(place.path, entry, None if content is None else Entry(content, mode))
    bench.activity.touch([place.path])
    return True


async def _take_back(begun: list[Step], bench: Bench) -> list[str]:
    """Gives the files that could not be."""
    stuck = []
    for step in reversed(begun):
        place, change = step.write.place, step.write.change
        try:
            found = await load(place, bench, None)
            if (found.raw if found else None) == step.content:
                before = step.document.raw if step.document else None
                await _put(step, found, before, change.before, bench)
            elif step is not begun[-1]:
                stuck.append(place.shown)
            if change.old_folder:
                entries.remove_empty_folders(place.path, change.old_folder)
        except (OSError, HandrailError):
            stuck += [place.shown] * (step is not begun[-1])
    return stuck


def _changed(step: Step) -> str:
    return (
        f"Nothing was written: {step.write.place.shown} has changed since the patch was shown. "
        "Ask for a new patch."
    )


def _failure(step: Step, error: OSError | HandrailError, stuck: list[str]) -> str:
    cause = cause_of(error)
    if isinstance(error, files.FileChangedError):
        if not stuck:
            return _changed(step)
        cause = "It has changed."
    words = f"{step.write.place.shown} could not be written. {cause}"
    if stuck:
        return f"Check {', '.join(stuck)}, which could not be put back after {words}"
    return f"Nothing was written: {words}"
