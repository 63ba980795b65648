"""Sorts the differences that a command left into what undo can take back and what it cannot."""

import os
from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from handrail.host import files
from handrail.host.baseline.contents import Contents
from handrail.host.baseline.tree import EMPTY_FOLDER, IGNORED, Difference, Seen, tick_of
from handrail.host.diffs import count_lines
from handrail.host.paths import place_of
from handrail.host.text import displayable
from handrail.protocol.changes import Change, Version
from handrail.protocol.log import Settled

MAX_CHANGED_FILES = 10_000  # by one command
MAX_CHANGED_BYTES = 128 * 2**20


class Findings(Struct):
    changes: list[Change] = []
    blobs: dict[str, bytes] = {}
    made_folders: list[str] = []
    lost_folders: list[str] = []
    not_covered: list[str] = []
    also_changed: list[str] = []  # not covered, and seldom missed

    def added_to(self, entry: Settled) -> Settled:
        return replace(
            entry,
            changes=(*entry.changes, *self.changes),
            made_folders=(*entry.made_folders, *self.made_folders),
            lost_folders=(*entry.lost_folders, *self.lost_folders),
            not_covered=(*entry.not_covered, *self.not_covered),
            also_changed=(*entry.also_changed, *self.also_changed),
        )


def describe(
    differences: Sequence[Difference],
    contents: Contents,
    began: int,
    folders: Sequence[str],
    others: Collection[str],
) -> Findings:
    findings = _of_folders([d for d in differences if d.path.endswith(os.sep)], began, others)
    differences = [
        d for d in differences if not d.path.endswith(os.sep) or _is_a_deleted_empty_folder(d)
    ]
    kept = contents.fetch(_affordable_keys(differences)) | {EMPTY_FOLDER: b""}

    def version(seen: Seen | None) -> Version | None:
        if seen is None or seen.key is None:
            return None
        digest = files.digest(kept[seen.key])
        findings.blobs[digest] = kept[seen.key]
        return Version(digest, seen.mode)

    for difference in sorted(differences, key=lambda difference: difference.path):
        path, old, new = difference.path, difference.old, difference.new
        shown = displayable(place_of(path, folders).shown)
        sides = [seen for seen in (old, new) if seen]
        if new and new.key == IGNORED:
            findings.also_changed.append(f"{shown} (ignored, and {'changed' if old else 'new'})")
        elif path in others:
            findings.not_covered.append(f"{shown} (edited elsewhere while a command ran)")
        elif old and old.key == IGNORED:
            findings.not_covered.append(f"{shown} (ignored, and deleted)")
        elif any(seen.key not in kept for seen in sides) or displayable(path) != path:
            findings.not_covered.append(f"{shown} (too large, or no copy could be kept)")
        elif new and not old and not new.is_familiar and new.modified < began - tick_of(new):
            # A new file with an old date may be the only copy of one that undo cannot put back.
            findings.not_covered.append(f"{shown} (it may have been moved here)")
        elif (before := version(old)) != (after := version(new)):
            lines = count_lines(*(findings.blobs[v.digest] if v else b"" for v in (before, after)))
            folder = None if old else difference.old_folder
            modes = () if new else difference.folder_modes
            findings.changes.append(Change(path, shown, before, after, folder, *lines, modes))
    return findings


def _of_folders(differences: Sequence[Difference], began: int, others: Collection[str]) -> Findings:
    findings, inodes = Findings(), {each.old.size for each in differences if each.old}
    for difference in differences:
        path, old, new = difference.path, difference.old, difference.new
        if displayable(path) != path:
            continue
        if old and not new:
            findings.lost_folders.append(path)
        elif new and not old and path not in others:
            # One with an old date was moved here, and may go only if undo knows where it was.
            is_fresh = new.modified >= began - tick_of(new)
            if is_fresh or new.size in inodes:
                findings.made_folders.append(path)
    return findings


def _is_a_deleted_empty_folder(difference: Difference) -> bool:
    """No file would bring it back, so it counts as one."""
    return bool(difference.old and difference.old.key == EMPTY_FOLDER and not difference.new)


def _affordable_keys(differences: Sequence[Difference]) -> set[bytes]:
    """What was overwritten or deleted comes first: nothing else can bring that back."""
    keys, size = set(), 0
    for difference in sorted(differences, key=lambda d: d.old is None)[:MAX_CHANGED_FILES]:
        sides = [seen for seen in (difference.old, difference.new) if seen and seen.key != IGNORED]
        cost = sum(seen.size for seen in sides if seen.key not in (None, EMPTY_FOLDER))
        if size + cost <= MAX_CHANGED_BYTES:
            size += cost
            keys |= {seen.key for seen in sides if seen.key}
    return keys
