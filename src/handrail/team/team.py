"""The team server as one caller in one workspace sees it."""

from handrail.models.endpoint import Endpoint
from handrail.models.port import Caller
from handrail.protocol.errors import UsageError
from handrail.protocol.methods.account import Selection
from handrail.store.store import Store
from handrail.team import directory
from handrail.team.client import SIGN_IN, TeamClient, endpoint_for
from handrail.team.keys import key_for
from handrail.team.selection import address_in, select, selection_in


class Team:
    def __init__(self, caller: Caller, store: Store) -> None:
        self.address = address_in(caller.settings)
        self._caller, self._store = caller, store

    @property
    def selection(self) -> Selection:
        return selection_in(self._store, self._caller.settings)

    async def key(self) -> str | None:
        """None if nobody is signed in."""
        return await key_for(self.address, self._caller) if self.address else None

    async def endpoint(self) -> Endpoint:
        if not (self.address and (key := await self.key())):
            raise UsageError(
                f"You are not signed in to {self.address or 'a team server'}. {SIGN_IN}"
            )
        return endpoint_for(self.address, key, self._caller)

    async def client(self) -> TeamClient:
        return TeamClient(await self.endpoint())

    async def organization(self) -> str:
        """The id of the selected one. A user's only organization needs no selecting."""
        if selected := self.selection.organization:
            return selected.id
        client = await self.client()
        organizations = (await directory.user(client)).organizations
        if not organizations:
            raise UsageError("You are in no organization. Ask an admin for an invitation.")
        if len(organizations) > 1:
            raise UsageError(
                "You are in several organizations. Select one for this folder with `handrail "
                "account organization`, or with Handrail: Select Organization in VS Code."
            )
        select(
            self._store,
            client.endpoint.url,
            Selection(organizations[0].named, self.selection.agent),
        )
        return organizations[0].id
