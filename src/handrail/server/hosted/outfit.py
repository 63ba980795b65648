"""The hands of a turn, and what its model is told."""

from collections.abc import Awaitable, Callable, Sequence

from handrail.agent import prompt
from handrail.server.abilities.hands import server_hands
from handrail.server.hosted.recall import recall_hands
from handrail.server.hosted.turn import Hands, Turn
from handrail.server.link.hands import editor_hands

# Where two have a tool of the same name, the first answers.
MAKERS: list[Callable[[Turn], Awaitable[Sequence[Hands]]]] = [
    editor_hands,
    server_hands,
    recall_hands,
]
_READ_ONLY = "This reply is read-only: whatever would change something is refused."


async def hands_of(turn: Turn) -> list[Hands]:
    return [hands for make in MAKERS for hands in await make(turn)]


def system_prompt(turn: Turn, outfit: Sequence[Hands]) -> str:
    agent = turn.agent
    parts = [
        f"Your team calls you {agent.name}.",
        agent.instructions and f"Its instructions for you:\n{agent.instructions}",
        *(hands.instructions for hands in outfit),
        _READ_ONLY * turn.read_only,
    ]
    return turn.redactor.mask("\n\n".join([prompt.SYSTEM, *filter(None, parts)]))
