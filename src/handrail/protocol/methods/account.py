"""The user's account on a team server. None has a command id, so no receipt holds a key."""

from typing import Annotated

from msgspec import Meta, Struct

from handrail.protocol.methods.base import Empty, Params, Table
from handrail.protocol.methods.tasks import HOSTED, WORKFLOW

Address = Annotated[str, Meta(max_length=2000)]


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

    @property
    def model(self) -> str | None:
        """The agent, as the terms of its tasks name it. None for the local one."""
        if self.agent is None:
            return None
        return (WORKFLOW if self.agent.id.startswith(WORKFLOW) else HOSTED) + self.agent.name


class TeamUser(Struct):
    email: str
    name: str
    organizations: list[Organization]


class Standing(Struct):
    """What is known without asking the server."""

    address: str | None
    selection: Selection


class Account(Standing):
    has_key: bool = False
    user: TeamUser | None = None  # None also if the server did not say
    plan: str | None = None  # in words; None where plans are off
    problem: str | None = None


class BeginLogin(Params, kw_only=True):
    address: Address | None = None  # by default the one in `config.toml`


class LoginPage(Struct):
    url: str
    user_code: str


class AwaitLogin(Params, kw_only=True):
    can_keep: bool = False  # the client can keep the key if the system has no key store


class LoginWithKey(AwaitLogin, kw_only=True):
    address: Address | None = None
    key: Annotated[str, Meta(max_length=1000)]


class LoggedIn(Struct):
    text: str
    key_store: str | None  # where the key went, in words
    to_keep: dict[str, str]  # otherwise what the client must keep, and give to `key/lend`
    needs_organization: bool


class LoggedOut(Struct):
    text: str
    is_revoked: bool


class AgentListing(Struct):
    """Those of the selected organization that have Editor access."""

    agents: list[Named]


class SelectOrganization(Params, kw_only=True):
    organization: str  # an id or a name


class SelectAgent(Params, kw_only=True):
    agent: str | None  # an id or a name; None for the local agent


METHODS: Table = {
    "account/standing": (Params, Standing),
    "account/read": (Params, Account),
    "account/login": (BeginLogin, LoginPage),
    "account/await_login": (AwaitLogin, LoggedIn),
    "account/cancel_login": (Params, Empty),
    "account/use_key": (LoginWithKey, LoggedIn),
    "account/logout": (Params, LoggedOut),
    "account/agents": (Params, AgentListing),
    "account/select_organization": (SelectOrganization, Selection),
    "account/select_agent": (SelectAgent, Selection),
}
