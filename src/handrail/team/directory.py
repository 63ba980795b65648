"""What the team server knows of the user."""

from msgspec import Struct

from handrail.protocol.methods.account import Organization
from handrail.team.client import TeamClient


class User(Struct):
    email: str
    name: str
    organizations: list[Organization]


async def user(client: TeamClient) -> User:
    return await client.get("/api/me", User)
