"""The user's account on a team server."""

from msgspec import Struct


class Named(Struct, frozen=True):
    id: str
    name: str


class Organization(Named, frozen=True):
    role: str

    @property
    def named(self) -> Named:
        return Named(self.id, self.name)


class Selection(Struct, frozen=True):
    organization: Named | None = None
    agent: Named | None = None  # None is the local agent
