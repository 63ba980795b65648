from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import undefer_group

from handrail.context.instructions import skill_lines
from handrail.library.skills import parse_skill
from handrail.protocol.errors import HandrailError
from handrail.server.abilities.kit import Ability, plain_tool
from handrail.server.abilities.tables import StoredSkill
from handrail.server.hosted.turn import Turn
from handrail.tools.base import Outcome
from handrail.tools.paging import page
from handrail.tools.skill import TOOL, UseSkill, loaded

_CATALOG_CHARACTERS = 12_000
_WHEREABOUTS = "Its files are not in the workspace. Read them with the skill tool."


async def skills(turn: Turn, db: AsyncSession) -> Ability:
    query = select(StoredSkill).filter_by(agent_id=turn.agent.id, is_for_model=True)
    rows = await db.scalars(query.order_by(StoredSkill.name))
    offered = {row.name: turn.redactor.mask(row.description) for row in rows}
    if not offered:
        return Ability()

    async def use(arguments: UseSkill) -> Outcome:
        named = query.filter_by(name=arguments.name).options(undefer_group("content"))
        async with turn.services.db.session() as db:
            row = await db.scalar(named) if arguments.name in offered else None
        if row is None:
            raise HandrailError(f"There is no such skill. There are: {', '.join(offered)}.")
        if not arguments.file:
            skill = parse_skill(row.text)
            return loaded(skill, _WHEREABOUTS, row.files, arguments.start_line, turn.redactor)
        if (text := row.files.get(arguments.file.removeprefix("./"))) is None:
            raise HandrailError(f"It has no such file. It has: {', '.join(row.files) or 'none'}.")
        shown = page(turn.redactor.mask(text), arguments.start_line)
        return Outcome(shown.text, shown.extent)

    tool = plain_tool(TOOL.name, TOOL.kind, TOOL.description, UseSkill, TOOL.title, use)
    return Ability([tool], "\n".join(skill_lines(offered, _CATALOG_CHARACTERS)))
