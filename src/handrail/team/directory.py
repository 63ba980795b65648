"""What the team server knows of the user."""

from msgspec import Struct

from handrail.protocol.methods.account import Named, TeamUser
from handrail.team.client import TeamClient

_PAGE = 200
_MOST_AGENTS = 2000


class _Agents(Struct):
    items: list[Named]
    next: int | None


class _Plan(Struct):
    state: str
    summary: str


async def user(client: TeamClient) -> TeamUser:
    return await client.get("/api/me", TeamUser)


async def agents(client: TeamClient, organization: str) -> list[Named]:
    """Those with Editor access."""
    path, found = f"/api/orgs/{organization}/agents", list[Named]()
    for offset in range(0, _MOST_AGENTS, _PAGE):
        page = await client.get(path, _Agents, editor_access="true", offset=offset, limit=_PAGE)
        found += page.items
        if page.next is None:
            break
    return found


async def plan(client: TeamClient, organization: str) -> str | None:
    found = await client.get(f"/api/orgs/{organization}/plan", _Plan)
    return None if found.state == "off" else found.summary


async def revoke_key(client: TeamClient) -> None:
    await client.send("DELETE", "/api/me/keys/current", object)
