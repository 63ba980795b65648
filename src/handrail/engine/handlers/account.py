from weakref import WeakKeyDictionary

from handrail.engine import accounts
from handrail.engine.connection import Connection
from handrail.engine.service import Service
from handrail.protocol.errors import HandrailError, UsageError
from handrail.protocol.methods.account import (
    Account,
    AgentListing,
    AwaitLogin,
    BeginLogin,
    LoggedIn,
    LoggedOut,
    LoginPage,
    LoginWithKey,
    Named,
    SelectAgent,
    Selection,
    SelectOrganization,
    Standing,
)
from handrail.protocol.methods.base import Empty, Params
from handrail.protocol.methods.tasks import WORKFLOW
from handrail.team import directory
from handrail.team.client import endpoint_for
from handrail.team.device import DeviceLogin
from handrail.team.selection import select
from handrail.team.team import Team

_logins: WeakKeyDictionary[Connection, DeviceLogin] = WeakKeyDictionary()


async def account_standing(engine: Service, params: Params, client: Connection) -> Standing:
    team = _team(engine, client)
    return Standing(team.address, team.selection)


async def account_read(engine: Service, params: Params, client: Connection) -> Account:
    team = _team(engine, client)
    account = Account(team.address, team.selection, has_key=bool(await team.key()))
    agent = account.selection.agent
    agent = None if agent and agent.id.startswith(WORKFLOW) else agent
    if not (account.has_key or agent):
        return account
    try:
        server = await team.client()
        account.user = await directory.user(server)
        organization = await team.organization()
        account.selection = team.selection
        if organization not in (each.id for each in account.user.organizations):
            advice = "Select another" if account.user.organizations else "Ask for an invitation"
            raise UsageError(f"You are no longer in the selected organization. {advice}.")
        account.plan = await directory.plan(server, organization)
        if agent and agent.id not in (a.id for a in await directory.agents(server, organization)):
            raise UsageError(f"{agent.name} no longer has Editor access. Select another agent.")
    except HandrailError as error:
        account.problem = str(error)
    return account


async def account_login(engine: Service, params: BeginLogin, client: Connection) -> LoginPage:
    caller = engine.workspace.caller(client.env)
    endpoint = endpoint_for(accounts.address_to_use(params.address, caller), None, caller)
    login = _logins[client] = await DeviceLogin.begin(
        endpoint, f"Handrail in {client.identity.name}"
    )
    return login.page


async def account_await_login(engine: Service, params: AwaitLogin, client: Connection) -> LoggedIn:
    if (login := _logins.get(client)) is None:
        raise UsageError("No sign-in is under way. Start it again.")
    key = await login.key(lambda: _logins.get(client) is login and not client.is_closed)
    given = LoginWithKey(address=login.endpoint.url, key=key, can_keep=params.can_keep)
    return await account_use_key(engine, given, client)


async def account_cancel_login(engine: Service, params: Params, client: Connection) -> Empty:
    _logins.pop(client, None)
    return Empty()


async def account_use_key(engine: Service, params: LoginWithKey, client: Connection) -> LoggedIn:
    workspace, env = engine.workspace, client.env
    address = accounts.address_to_use(params.address, workspace.caller(env))
    outcome = await accounts.sign_in(workspace, env, address, params.key.strip(), params.can_keep)
    _announce(engine, client)
    return outcome


async def account_logout(engine: Service, params: Params, client: Connection) -> LoggedOut:
    outcome = await accounts.sign_out(engine.workspace, client.env)
    _announce(engine, client)
    return outcome


async def account_agents(engine: Service, params: Params, client: Connection) -> AgentListing:
    team = _team(engine, client)
    return AgentListing(await directory.agents(await team.client(), await team.organization()))


async def account_select_organization(
    engine: Service, params: SelectOrganization, client: Connection
) -> Selection:
    team = _team(engine, client)
    chosen = await directory.find_organization(await team.client(), params.organization)
    before = team.selection
    is_same = before.organization and before.organization.id == chosen.id
    return _select(engine, client, Selection(chosen, before.agent if is_same else None))


async def account_select_agent(
    engine: Service, params: SelectAgent, client: Connection
) -> Selection:
    """Going back to the local agent needs no server."""
    team, agent = _team(engine, client), None
    if params.agent and params.agent.startswith(WORKFLOW):
        from handrail.runners.workflow.target import find

        found = await find(params.agent, engine.workspace.caller(client.env), team)
        agent = Named(WORKFLOW + found.listed_id, found.name)
    elif params.agent is not None:
        wanted = Named(params.agent, params.agent)
        agent = await directory.find_agent(await team.client(), await team.organization(), wanted)
    return _select(engine, client, Selection(team.selection.organization, agent))


def _team(engine: Service, client: Connection) -> Team:
    return Team(engine.workspace.caller(client.env), engine.workspace.store)


def _select(engine: Service, client: Connection, selection: Selection) -> Selection:
    select(engine.workspace.store, _team(engine, client).address, selection)
    _announce(engine, client)
    return selection


def _announce(engine: Service, cause: Connection) -> None:
    """An editor must never show one agent while another would answer."""
    for client in engine.clients - {cause}:
        if client.watches_chats:
            client.notify("account/changed", Empty())
