"""Finds the hosted agent that a task is for, if the user's rules let it go there."""

from handrail.engine.remote import NEW_CHAT, check_restrictions
from handrail.engine.workspace import Workspace
from handrail.models.port import Caller
from handrail.protocol.errors import UsageError
from handrail.protocol.log import Linked
from handrail.protocol.methods.account import Named
from handrail.protocol.methods.tasks import HOSTED, StartTask, Terms
from handrail.runners.link.parts import Agent
from handrail.team import directory
from handrail.team.team import Team


async def agent_for(
    workspace: Workspace, request: StartTask, caller: Caller, chat: str | None, terms: Terms | None
) -> Agent:
    """`terms` are those of the chat's latest task."""
    team, wanted = Team(caller, workspace.store), request.agent
    if terms and not terms.is_hosted:
        raise UsageError(f"This chat is with the local agent. {NEW_CHAT}")
    check_restrictions(workspace, caller, request.folders, "the hosted agent")
    if chat and terms:
        agent = await _agent_of(chat, terms.model.removeprefix(HOSTED), team, workspace)
        if wanted is not None and wanted.casefold() not in (agent.name.casefold(), agent.id):
            raise UsageError(
                f"This chat is with the hosted agent {agent.name}, which has its own model. "
                + NEW_CHAT
            )
        return agent
    if not wanted and (selected := team.selection.agent):
        return await _find(team, selected)
    return await _find(team, Named(wanted or "", wanted or ""))


async def _agent_of(chat: str, name: str, team: Team, workspace: Workspace) -> Agent:
    linked = next((e for e in workspace.store.entries(chat) if isinstance(e, Linked)), None)
    if linked is None:
        return await _find(team, Named(name, name))
    if linked.address != team.address:
        raise UsageError(
            f"This chat is with {linked.name} at {linked.address}, which is not your team server "
            "now. Sign in there again, or start a new chat."
        )
    return Agent(await team.endpoint(), linked.organization, linked.agent, linked.name)


async def _find(team: Team, wanted: Named) -> Agent:
    endpoint, organization = await team.endpoint(), await team.organization()
    found = await directory.find_agent(await team.client(), organization, wanted)
    return Agent(endpoint, organization, found.id, " ".join(found.name[:100].split()))
