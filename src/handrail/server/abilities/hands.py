"""Puts together what a turn can use on the server."""

from collections.abc import Sequence

from handrail.server.abilities.integrations.tools import integrations
from handrail.server.abilities.kit import Ability, Kit
from handrail.server.abilities.lookups import membership_of, switches_of
from handrail.server.abilities.memory.tools import memory
from handrail.server.abilities.search import web_search
from handrail.server.abilities.sending.tools import sending
from handrail.server.abilities.skills.tools import skills
from handrail.server.abilities.workspace.space import Space
from handrail.server.hosted.turn import Hands, Turn


async def server_hands(turn: Turn) -> Sequence[Hands]:
    async with turn.services.db.session() as db:
        membership = await membership_of(db, turn.agent.org_id, turn.user_id)
        switches = await switches_of(db, turn.agent.id)
        space = Space(turn, None if switches.shares_workspace else membership)
        abilities = [
            Ability() if turn.origin == "editor" else Ability(space.tools(), space.instructions),
            sending(turn),
            web_search(turn.services, turn.redactor) if switches.searches_web else Ability(),
            await skills(turn, db),
            await integrations(turn, db),
            await memory(turn, db, membership),
        ]
    return [Kit(turn, space, abilities)]
