"""Which workflow a name stands for, and how it is reached."""

from dataclasses import dataclass, replace

from handrail.models.addresses import proxy_for
from handrail.models.endpoint import Endpoint
from handrail.models.port import Caller
from handrail.protocol.errors import UsageError
from handrail.protocol.methods.account import Named
from handrail.protocol.methods.tasks import WORKFLOW
from handrail.protocol.settings import Settings
from handrail.team import directory
from handrail.team.address import checked_address
from handrail.team.client import endpoint_for
from handrail.team.keys import WORKFLOW_KEY, key_for
from handrail.team.selection import address_in, configured_name
from handrail.team.team import Team

SET_UP = "`handrail workflow set`, or under [workflow] in config.toml"


@dataclass(frozen=True)
class Workflow:
    endpoint: Endpoint
    name: str
    listed_id: str  # on the team server; empty for the one in the settings
    selector: dict[str, str]  # how a request names it
    uses_sign_in: bool  # the key is the team server's

    @property
    def label(self) -> str:
        """It stands where a local task names its model."""
        return WORKFLOW + self.name


def own_address(settings: Settings) -> str | None:
    url = settings.workflow.url
    return checked_address(url, "workflow server") if url else None


async def configured(caller: Caller, team: Team) -> Workflow:
    settings, name = caller.settings.workflow, configured_name(caller.settings)
    selector = {"workflow_id" if settings.id else "webhook_path": name}
    address = own_address(caller.settings)
    if not (address or team.address):
        raise UsageError(
            f"No workflow server is set. Give its address with {SET_UP}, or sign in to a team "
            "server with `handrail login`."
        )
    key = await key_for(address, caller, WORKFLOW_KEY) if address else None
    if not address or (not key and address == team.address):
        return Workflow(await team.endpoint(), name, "", selector, uses_sign_in=True)
    endpoint = endpoint_for(address, key, caller)
    proxy = proxy_for(address, settings.proxy, caller.env)
    ca_file = settings.ca_file or endpoint.ca_file
    return Workflow(replace(endpoint, proxy=proxy, ca_file=ca_file), name, "", selector, False)


async def listed(found: Named, team: Team) -> Workflow:
    name = " ".join(found.name[:100].split())
    return Workflow(await team.endpoint(), name, found.id, {"workflow_id": found.id}, True)


async def find(wanted: str, caller: Caller, team: Team) -> Workflow:
    """`wanted` begins with `workflow:`."""
    name = wanted.removeprefix(WORKFLOW)
    if name in ("", configured_name(caller.settings)):
        return await configured(caller, team)
    if not address_in(caller.settings):
        raise UsageError(
            f"There is no workflow {name[:200]!r}. Sign in to its team server with `handrail "
            f"login`, or name it with {SET_UP}."
        )
    client, organization = await team.client(), await team.organization()
    return await listed(await directory.find_workflow(client, organization, name), team)
