"""What a repository and the user's skills tell the model, apart from any one request."""

import os
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from handrail.context.documents import file_section
from handrail.context.scope import Scope
from handrail.context.sections import Section
from handrail.host.paths import locate
from handrail.library.shelves import Skipped
from handrail.protocol.effects import Place
from handrail.protocol.errors import HandrailError, cause_of
from handrail.protocol.log import FOLDER_INSTRUCTIONS, SKILL_CATALOG
from handrail.protocol.methods.context import ContextRequest, PathAttachment, SelectionAttachment
from handrail.protocol.methods.tasks import StartTask

# Of each folder, the first that there is.
INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", os.path.join(".github", "copilot-instructions.md"))
_OF_STRANGERS = frozenset(("node_modules", "site-packages", "vendor"))
_HOW_TO_LOAD = "Before work that one of these skills fits, load it with the skill tool."
_DESCRIPTION_CHARACTERS = (1024, 400, 150, 60)  # shortened until all fit; the first is the format's


class Instructions:
    def __init__(self, scope: Scope) -> None:
        self.skipped: list[Skipped] = []
        self._scope = scope

    async def of_roots(self) -> list[Section]:
        """With those of the folders above, outermost first."""
        scope = self._scope
        above = sorted(set(scope.shelves.bases) - set(scope.folders))
        return [s for folder in (*above, *scope.folders) if (s := await self.of_folder(folder))]

    async def around(self, paths: Iterable[str]) -> list[Section]:
        folders: list[str] = []
        for path in filter(os.path.isabs, paths):
            try:
                folders += folders_down_to(locate(path, self._scope.folders), self._scope)
            except HandrailError:
                continue  # whoever reads that path reports it
        return [s for folder in dict.fromkeys(folders) if (s := await self.nested(folder))]

    async def nested(self, folder: str) -> Section | None:
        section = await self.of_folder(folder)
        return section and replace(
            section,
            kind=FOLDER_INSTRUCTIONS,
            name=self.name_of(folder),
            note=f"From {os.path.basename(section.name)}. Follow them in that folder.",
        )

    def name_of(self, folder: str) -> str:
        return self._scope.mask(locate(folder, self._scope.folders).shown)

    async def of_folder(self, folder: str) -> Section | None:
        scope = self._scope
        for path in candidates(folder):
            try:
                scope.shelves.admit(path)
                section = await file_section(scope.admit(path, is_chosen=True), scope)
            except (HandrailError, OSError) as error:
                self.skipped.append(Skipped("", scope.shelves.shown(path), cause_of(error)))
            else:
                return (
                    replace(section, kind="instructions", first_line=None)
                    if section.lines
                    else None
                )
        return None


def chosen_paths(request: ContextRequest | StartTask) -> list[str]:
    of_a_path = (PathAttachment, SelectionAttachment)
    attached = (each.path for each in request.attachments if isinstance(each, of_a_path))
    active = request.editor.active_file if request.editor else None
    return [*attached, *request.pinned, *filter(None, [active])]


def candidates(folder: str) -> Iterator[str]:
    """Each step looks, and `lexists` takes three times as long to find nothing."""
    paths = (f"{folder}{os.sep}{name}" for name in INSTRUCTION_FILES)
    return (path for path in paths if os.access(path, os.F_OK, follow_symlinks=os.name == "nt"))


def folders_down_to(place: Place, scope: Scope) -> Iterator[str]:
    """From below its root to the place itself, which may be a folder."""
    if folder := place.folder:
        for step in filter(None, place.path[len(folder) :].split(os.sep)):
            if step in _OF_STRANGERS:  # a dependency has no say in how this project is changed
                return
            if (folder := os.path.join(folder, step)) not in scope.shelves.bases:
                yield folder


def skill_catalog(scope: Scope) -> tuple[Section, list[Skipped]]:
    """It has no lines if there is no skill."""
    if not scope.shelves.of("skills"):
        return Section(SKILL_CATALOG), []
    from handrail.library.skills import find_skills

    skills, skipped = find_skills(scope.shelves)
    offered = {
        n: scope.mask(skill.description) for n, skill in skills.items() if skill.is_for_model
    }
    limit = scope.limits.file_characters
    lines = skill_lines(offered, limit) if offered else []
    return Section(SKILL_CATALOG, "", lines, limit), skipped


def skill_lines(descriptions: dict[str, str], limit: int) -> list[str]:
    """The descriptions are shortened as far as the limit asks."""
    for length in _DESCRIPTION_CHARACTERS:
        lines = [_HOW_TO_LOAD, *(f"{name}: {text[:length]}" for name, text in descriptions.items())]
        if sum(len(line) + 2 for line in lines) <= limit:
            break
    return lines
