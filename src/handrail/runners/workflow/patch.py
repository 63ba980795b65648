"""A workflow's patch: each of its files is read through the gate, then all are written as one."""

import errno
import os
import stat
from dataclasses import dataclass, field

from handrail.host import files
from handrail.host.diffs import diff
from handrail.host.paths import nearest_folder
from handrail.host.text import as_text
from handrail.protocol.changes import Change, Version
from handrail.protocol.effects import PATCH, Place, ReadPath, WriteFile, WriteFiles
from handrail.protocol.errors import HandrailError
from handrail.protocol.items import PatchedFile
from handrail.runners.workflow.together import Step, write_together
from handrail.tools.base import Arguments, Bench, Outcome, Permit, Plan, Tool, count
from handrail.tools.changes import check_size
from handrail.tools.documents import Document, load
from handrail.tools.patches import Patch, Patched, apply_patch, parse_patch

_MOST_READ = 32 * 2**20


class Diff(Arguments, frozen=True):
    diff: str
    file: str | None = None


class PatchPlan(Plan, frozen=True):
    files: tuple[PatchedFile, ...] = ()


def prepare(arguments: Diff, bench: Bench) -> Plan:
    patch = parse_patch(arguments.diff, arguments.file)
    places = {path: bench.locate(path) for path in patch.paths}
    if len({os.path.normcase(place.path) for place in places.values()}) < len(places):
        raise HandrailError("The patch names one file twice, through a link. Ask for one path.")
    return _Patching(patch, places, bench).reading(list(places))


@dataclass
class _Patching:
    patch: Patch
    places: dict[str, Place]
    bench: Bench
    documents: dict[str, Document | None] = field(default_factory=dict)

    def reading(self, paths: list[str]) -> Plan:
        path, *rest = paths

        async def execute(_: Permit) -> Plan:
            try:
                self.documents[path] = await load(self.places[path], self.bench, None)
            except OSError as error:  # its own words may be advice for a model with tools
                raise HandrailError(
                    f"The patch needs {path} as a file, and that cannot be read "
                    f"({os.strerror(error.errno or errno.EIO)}). Ask for a command instead."
                ) from None
            if sum(len(each.raw) for each in self.documents.values() if each) > _MOST_READ:
                raise HandrailError(
                    f"The patch's files have over {_MOST_READ >> 20} MiB. Ask for smaller patches."
                )
            return self.reading(rest) if rest else self._writing()

        return Plan(ReadPath(self.places[path]), execute)

    def _writing(self) -> Plan:
        bench = self.bench
        contents = {path: each.raw if each else None for path, each in self.documents.items()}
        results = apply_patch(self.patch, contents, view=lambda _, text: bench.redactor.mask(text))
        steps, shown = zip(*map(self._step, results), strict=True)

        async def execute(_: Permit) -> Outcome:
            unsaved = await write_together(steps, bench)
            added, removed = sum(f.added for f in shown), sum(f.removed for f in shown)
            summary = f"{count(len(shown), 'file')}, " * (len(shown) > 1) + f"+{added} -{removed}"
            said = f"Applied to {', '.join(file.path for file in shown)}."
            if unsaved:
                summary += ", unsaved"
                said += f" Unsaved in the editor, so commands see older text: {', '.join(unsaved)}."
            return Outcome(said, summary)

        sides = (side for result in results for side in (result.before, result.after))
        blobs = {files.digest(side): side for side in sides if side is not None}
        whole = "".join(f"\\ {file.path}\n" * (len(shown) > 1) + file.diff for file in shown)
        effect = WriteFiles(tuple(step.write for step in steps))
        return PatchPlan(effect, execute, whole, blobs, files=shown)

    def _step(self, result: Patched) -> tuple[Step, PatchedFile]:
        place, document = self.places[result.path], self.documents[result.path]
        before, after = result.before, result.after
        check_size(len(after or b""), self.bench)
        old_mode, new_mode = self._modes(result)
        if after is None and os.path.islink(place.named):
            raise HandrailError(f"{result.path} is a link. Ask for a command that removes it.")
        if document and document.buffer and (after is None or old_mode != new_mode):
            raise HandrailError(f"{place.shown} has unsaved changes. Save it, and ask again.")
        old, new = as_text(before or b""), as_text(after or b"")
        changes = diff(old.text if old else "", new.text if new else "")
        change = Change(
            place.path,
            place.shown,
            None if before is None else Version(files.digest(before), old_mode),
            None if after is None else Version(files.digest(after), new_mode),
            nearest_folder(place.path) if before is None else None,
            changes.added,
            changes.removed,
        )
        notes = [f"Moved here from {result.origin}"] * bool(result.origin)
        if after is not None and (old_mode ^ new_mode) & stat.S_IXUSR:
            notes.append("Made executable" if new_mode & stat.S_IXUSR else "No longer executable")
        text = "".join(f"\\ {note}\n" for note in notes) + changes.text or "\\ No text to show\n"
        step = Step(WriteFile(place, change, bool(document and document.buffer)), document, after)
        lines = (changes.added, changes.removed, text)
        if before is None:
            return step, PatchedFile(place.shown, "created", *lines)
        return step, PatchedFile(place.shown, "deleted" if after is None else "changed", *lines)

    def _modes(self, result: Patched) -> tuple[int, int]:
        """Before and after, as in `Version`."""
        source = result.path if result.before is not None else result.origin
        path = self.places[source].path if source else ""
        found = os.stat(path).st_mode if os.path.exists(path) else 0
        if result.after is None:
            return found, 0
        wanted = found
        if result.executable is not None and result.executable != bool(found & stat.S_IXUSR):
            usual = found or stat.S_IFREG | 0o644
            wanted = usual | (usual & 0o444) >> 2 if result.executable else usual & ~0o111
        if result.before is None:
            return 0, wanted
        return (0, 0) if wanted == found else (found, wanted)


def _title(arguments: Diff) -> str:
    try:
        return f"Patch {', '.join(parse_patch(arguments.diff, arguments.file).paths)}"
    except HandrailError:  # `prepare` says why
        return f"Patch {arguments.file or ''}"


TOOL = Tool(PATCH, "edit", "Apply a unified diff.", Diff, _title, prepare)
