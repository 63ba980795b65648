"""Collects the sections of one message, in the order in which they get room."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from handrail.context.briefing import Gathered
from handrail.context.chosen import attachment_name, attachment_section, shown_name
from handrail.context.documents import file_section, selection_section
from handrail.context.editor import diagnostics_section, tabs_section
from handrail.context.instructions import Instructions, chosen_paths, skill_catalog
from handrail.context.ranking import rank, score
from handrail.context.scope import Scope
from handrail.context.sections import Section
from handrail.context.survey import Survey
from handrail.host.text import lines_of
from handrail.protocol.effects import Place
from handrail.protocol.errors import HandrailError, cause_of
from handrail.protocol.methods.context import (
    Attachment,
    ContextRequest,
    EditorContext,
    PathAttachment,
)
from handrail.protocol.methods.tasks import StartTask

_MISSING_CHARACTERS = 2000


class Gathering:
    def __init__(self, request: ContextRequest | StartTask, scope: Scope) -> None:
        self._request, self._scope = request, scope
        self._result = Gathered(is_whole=request.ide_context)
        self._sections: dict[str, Section] = {}
        self._missing: list[str] = []  # what the model is told that it lacks

    async def run(self, own_instructions: str, surveys: Sequence[Survey]) -> Gathered:
        request, scope = self._request, self._scope
        own = lines_of(scope.mask(own_instructions.strip()))
        self._add(Section("instructions", "", own, scope.limits.file_characters))
        if request.ide_context:
            await self._add_instructions()
        for attachment in request.attachments:
            self._result.attached.append(attachment_name(attachment, scope))
            await self._add_chosen(attachment, is_attached=True)
        for path in request.pinned:
            await self._add_chosen(PathAttachment(path), is_attached=False)
        if request.ide_context:
            opened = await self._add_editor(request.editor) if request.editor else []
            await self._add_surveys(surveys, opened)
        missing = [Section("missing", "", self._missing, _MISSING_CHARACTERS)] * bool(self._missing)
        self._result.sections = [*missing, *self._sections.values()]
        return self._result

    async def _add_instructions(self) -> None:
        scope, instructions = self._scope, Instructions(self._scope)
        paths = chosen_paths(self._request)
        skills, broken = skill_catalog(scope)
        for section in (*await instructions.of_roots(), *await instructions.around(paths), skills):
            self._add(section)
        for skipped in (*instructions.skipped, *broken):
            words = self._leave_out(scope.mask(f"{skipped.source}: {skipped.reason}"))
            self._result.broken += [words] * (skipped in broken)

    async def _add_chosen(self, attachment: Attachment, is_attached: bool) -> None:
        with self._or_left_out(attachment_name(attachment, self._scope), is_chosen=True):
            section = await attachment_section(attachment, self._scope)
            section = replace(section, is_attached=is_attached)
            earlier = self._sections.get(section.label, section)
            if (earlier.image, earlier.lines) != (section.image, section.lines):
                # Every pasted screenshot has the same name, as have two selections on one line.
                section = replace(section, name=f"{section.name} ({len(self._result.attached)})")
            self._sections.setdefault(section.label, section)

    async def _add_editor(self, editor: EditorContext) -> list[str]:
        scope = self._scope
        opened = [*filter(None, [editor.active_file]), *editor.open_tabs]
        places: dict[str, Place] = {}
        for path in dict.fromkeys([*opened, *(each.path for each in editor.diagnostics)]):
            try:
                places[path] = scope.admit(path)
            except HandrailError as error:
                self._leave_out(f"{shown_name(path, scope)}: {error}")
        self._add(tabs_section(editor, places, scope))
        if editor.selection:
            with self._or_left_out(shown_name(editor.selection.path, scope)):
                self._add(await selection_section(editor.selection, scope))
        if active := places.get(editor.active_file or ""):
            with self._or_left_out(scope.mask(active.shown)):
                section = await file_section(active, scope)
                section = self._sections.get(section.label, section)  # it may be pinned as well
                self._add(replace(section, focus=editor.cursor_line - 1))
        diagnostics = diagnostics_section(editor, places, scope)
        self._add(diagnostics)
        if diagnostics.note:
            self._leave_out(diagnostics.note)
        return list(dict.fromkeys(places[path].path for path in opened if path in places))

    async def _add_surveys(self, surveys: Sequence[Survey], opened: Sequence[str]) -> None:
        scope, diffs = self._scope, list[Section]()
        listings = [listing for survey in surveys if (listing := await survey.listing())]
        signs = {each.folder: found for each in surveys if (found := await each.signs())}
        scores = await score(self._request.prompt, listings, signs, opened)
        for survey in surveys:
            await survey.finish()
            status, *changes = survey.git_sections()
            self._add(status)
            diffs += (diff for diff in changes if diff.lines)
            where = f"In {survey.folder}, " * (len(surveys) > 1)
            for gap in survey.gaps:
                self._missing.append(self._leave_out(scope.mask(where + gap)))
                self._result.is_whole &= not survey.git.branch  # its diff is unknown, not gone
            if survey.git.excluded:
                self._leave_out(f"{where}git's changes to excluded files.")
        for diff in diffs:
            self._add(replace(diff, limit=max(scope.limits.diff_characters // len(diffs), 1)))
        changed = [path for survey in surveys for path in survey.git.changes or ()]
        ranked = rank(scores, changed, scope)
        self._add(Section("related_paths", "", lines_of(scope.mask("\n".join(ranked)))))

    def _add(self, section: Section) -> None:
        if section.lines:
            self._sections[section.label] = section

    def _leave_out(self, words: str) -> str:
        if words not in self._result.left_out:
            self._result.left_out.append(words)
        return words

    @contextmanager
    def _or_left_out(self, name: str, is_chosen: bool = False) -> Iterator[None]:
        try:
            yield
        except (HandrailError, OSError) as error:
            words = self._leave_out(self._scope.mask(f"{name}: {cause_of(error)}"))
            if is_chosen:
                self._result.warnings.append(words)
                self._missing.append(words)
