"""What the team server knows of the user."""

from msgspec import Struct

from handrail.protocol.errors import UsageError
from handrail.protocol.methods.account import Named, TeamUser
from handrail.team.client import TeamClient

_PAGE = 200
_MOST_LISTED = 2000
_MOST_NAMED = 20


class _Page(Struct):
    items: list[Named]
    next: int | None


class _Plan(Struct):
    state: str
    summary: str


async def user(client: TeamClient) -> TeamUser:
    return await client.get("/api/me", TeamUser)


async def agents(client: TeamClient, organization: str) -> list[Named]:
    """Those with Editor access."""
    return await _all(client, f"/api/orgs/{organization}/agents", editor_access="true")


async def workflows(client: TeamClient, organization: str) -> list[Named]:
    return await _all(client, f"/api/orgs/{organization}/workflows")


async def find_workflow(client: TeamClient, organization: str, wanted: str) -> Named:
    offered = await workflows(client, organization)
    return _among(offered, Named(wanted, wanted), "workflow", "An admin can make it in the portal.")


async def find_agent(client: TeamClient, organization: str, wanted: Named) -> Named:
    offered = await agents(client, organization)
    advice = "An admin can turn it on in the portal."
    return _among(offered, wanted, "agent with Editor access", advice)


async def find_organization(client: TeamClient, wanted: str) -> Named:
    offered = [each.named for each in (await user(client)).organizations]
    advice = "Its admins can invite you."
    return _among(offered, Named(wanted, wanted), "organization of yours", advice)


async def plan(client: TeamClient, organization: str) -> str | None:
    found = await client.get(f"/api/orgs/{organization}/plan", _Plan)
    return None if found.state == "off" else found.summary


async def revoke_key(client: TeamClient) -> None:
    await client.send("DELETE", "/api/me/keys/current", object)


async def _all(client: TeamClient, path: str, **query: str) -> list[Named]:
    found: list[Named] = []
    for offset in range(0, _MOST_LISTED, _PAGE):
        page = await client.get(path, _Page, **query, offset=offset, limit=_PAGE)
        found += page.items
        if page.next is None:
            break
    return found


def _among(offered: list[Named], wanted: Named, what: str, advice: str) -> Named:
    """`wanted.id` may also be a name, as it was typed."""
    found = [each for each in offered if each.id == wanted.id] or [
        each for each in offered if each.name.casefold() == wanted.id.strip().casefold()
    ]
    if len(found) == 1:
        return found[0]
    if found:
        ids = ", ".join(each.id for each in found)
        raise UsageError(f"Several have that name. Give one of their ids: {ids}.")
    names = ", ".join(each.name for each in offered[:_MOST_NAMED])
    others = f" Or use one of: {names}." if names else ""
    raise UsageError(f"No {what} is named {wanted.name[:200]!r}. {advice}{others}")
