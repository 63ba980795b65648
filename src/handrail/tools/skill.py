from collections.abc import Iterable
from itertools import islice
from typing import Annotated

from msgspec import Meta

from handrail.library.skills import Skill, find_skills
from handrail.policy.redaction import Redactor
from handrail.protocol.effects import UseChat
from handrail.protocol.errors import HandrailError
from handrail.tools.base import Arguments, Bench, Outcome, Permit, Plan, Tool
from handrail.tools.job import wrapped
from handrail.tools.paging import page

_NAMES_LISTED = 100


class UseSkill(Arguments, frozen=True):
    name: str
    file: Annotated[str, Meta(description="One that comes with the skill")] | None = None
    start_line: int | None = None


def prepare(arguments: UseSkill, bench: Bench) -> Plan:
    async def execute(_: Permit) -> Outcome:
        skills = find_skills(bench.shelves)[0]
        skill = skills.get(arguments.name)
        if skill and arguments.file:
            return _read(skill, arguments.file, arguments.start_line, bench)
        if skill and skill.is_for_model:
            files = skill.bundled(bench.shelves)
            return loaded(skill, skill.whereabouts, files, arguments.start_line, bench.redactor)
        offered = [name for name, skill in skills.items() if skill.is_for_model][:_NAMES_LISTED]
        raise HandrailError(f"There is no such skill. There are: {', '.join(offered) or 'none'}.")

    return Plan(UseChat(), execute)


def loaded(
    skill: Skill, whereabouts: str, files: Iterable[str], start_line: int | None, redactor: Redactor
) -> Outcome:
    # One long paragraph is one line in Markdown, and a page would cut it.
    shown = page(wrapped(redactor.mask(skill.body)), start_line)
    bundled = ", ".join(islice(files, _NAMES_LISTED))
    rows = [f"<skill {skill.name}>", shown.text, f"[{whereabouts}]"]
    rows += [f"[Its files: {bundled}]"] * bool(bundled)
    text = redactor.mask("\n".join([*rows, "</skill>\n"]))
    label = f"instructions_of_skill {skill.name} {max(start_line or 1, 1)}"
    return Outcome(f"Follow these instructions.\n{text}", skill.source, standing={label: text})


def _read(skill: Skill, file: str, start_line: int | None, bench: Bench) -> Outcome:
    try:
        text = skill.read(file, bench.shelves)
    except HandrailError as error:
        raise HandrailError(f"Cannot read that file of the skill. {error}") from None
    shown = page(bench.redactor.mask(text), start_line)
    return Outcome(shown.text, shown.extent)


TOOL = Tool(
    "skill",
    "read",
    "Load a skill's instructions by its name, or read one of its files.",
    UseSkill,
    lambda arguments: " ".join(filter(None, ["Skill", arguments.name, arguments.file])),
    prepare,
)
