"""Agent Skills: folders with a SKILL.md, as https://agentskills.io/specification has them."""

import os
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from handrail.host.paths import is_within
from handrail.host.text import displayable
from handrail.library import front_matter
from handrail.library.prompts import NAME
from handrail.library.shelves import Shelf, Shelves, Skipped
from handrail.protocol.errors import HandrailError

SKILL_FILE = "SKILL.md"
MAX_BUNDLED_BYTES = 4 * 2**20
_MAX_FOLDERS = 500  # that are looked into, on one shelf or in one skill
_YES, _NO = ("true", "yes", "on"), ("false", "no", "off")  # as YAML has them
_NOT_OF_A_SKILL = ("node_modules", "__pycache__")


class Skill(Struct, frozen=True):
    name: str
    description: str
    source: str
    folder: str
    is_users: bool
    body: str
    argument_hint: str
    is_for_model: bool
    is_for_user: bool

    @property
    def whereabouts(self) -> str:
        return (
            f"The paths in the skill {self.name} start at {displayable(self.folder)}. "
            "Read its files with the skill tool, and run its scripts by their full path."
        )

    def bundled(self, shelves: Shelves) -> Iterator[str]:
        for folder, folders, names in islice(os.walk(self.folder), _MAX_FOLDERS):
            folders[:] = _worth_a_look(folders)
            for path in (os.path.join(folder, name) for name in _worth_a_look(names)):
                name = os.path.relpath(path, self.folder).replace(os.sep, "/")
                if name != SKILL_FILE and not shelves.privacy.excludes(path):
                    yield displayable(name)

    def read(self, name: str, shelves: Shelves) -> str:
        path = os.path.join(self.folder, name)
        if "\0" in name or not is_within(os.path.realpath(path), os.path.realpath(self.folder)):
            raise HandrailError("It is outside the skill's folder.")
        return shelves.read(path, self.is_users, MAX_BUNDLED_BYTES)


def find_skills(shelves: Shelves) -> tuple[dict[str, Skill], list[Skipped]]:
    """As in other agents, the repository's skill hides the user's of the same name."""
    skills: dict[str, Skill] = {}
    skipped: list[Skipped] = []
    real_folders: set[str] = set()  # installers link one copy into each agent's folder
    for shelf in shelves.of("skills"):
        for folder in _folders(shelf, shelves, skipped):
            if (real := os.path.realpath(folder)) in real_folders:
                continue
            real_folders.add(real)
            source = shelves.shown(os.path.join(folder, SKILL_FILE))
            try:
                skill = _skill(folder, source, shelf, shelves)
            except HandrailError as error:
                skipped.append(Skipped(displayable(os.path.basename(folder)), source, str(error)))
                continue
            if (first := skills.setdefault(skill.name, skill)).body != skill.body:
                skipped.append(Skipped(skill.name, source, f"{first.source} has the same name."))
    return skills, skipped


def _folders(shelf: Shelf, shelves: Shelves, skipped: list[Skipped]) -> Iterator[str]:
    for number, (folder, folders, names) in enumerate(os.walk(shelf.path, followlinks=True)):
        if number == _MAX_FOLDERS:
            reason = f"Only its first {_MAX_FOLDERS} folders are searched."
            skipped.append(Skipped("", shelves.shown(shelf.path), reason))
            return
        try:
            shelves.admit(folder, shelf.is_users)
        except HandrailError as error:
            skipped.append(Skipped("", shelves.shown(folder), str(error)))
            folders.clear()
            continue
        is_skill = folder != shelf.path and SKILL_FILE.lower() in map(str.lower, names)
        folders[:] = [] if is_skill else _worth_a_look(folders)
        if is_skill:
            yield folder


def _skill(folder: str, source: str, shelf: Shelf, shelves: Shelves) -> Skill:
    path = os.path.join(folder, SKILL_FILE)
    if not os.path.lexists(path):
        raise HandrailError(f"Its file must be named {SKILL_FILE}, with those capitals.")
    return parse_skill(shelves.read(path, shelf.is_users), folder, source, shelf.is_users)


def parse_skill(text: str, folder: str = "", source: str = "", is_users: bool = False) -> Skill:
    page = front_matter.parse(text)
    fields = page.fields
    name = next(filter(NAME.fullmatch, (fields.get("name", ""), os.path.basename(folder))), "")
    if not name:
        raise HandrailError("Give it a `name` of lowercase letters, digits and hyphens.")
    if not fields.get("description"):
        raise HandrailError("Its front matter has no `description`. Say there when to use it.")
    return Skill(
        name,
        fields["description"],
        source,
        folder,
        is_users,
        page.body.replace("${CLAUDE_SKILL_DIR}", displayable(folder)),
        fields.get("argument-hint", ""),
        is_for_model=fields.get("disable-model-invocation", "").lower() not in _YES,
        is_for_user=fields.get("user-invocable", "").lower() not in _NO,
    )


def _worth_a_look(names: list[str]) -> list[str]:
    return sorted(n for n in names if not n.startswith(".") and n not in _NOT_OF_A_SKILL)
