"""What an agent can do on this server, and the switches for it."""

import asyncio
import os

from fastapi import APIRouter

from handrail.server.abilities.lookups import OF_AN_AGENT, membership_of, switches_of
from handrail.server.abilities.tables import Switches
from handrail.server.abilities.workspace.folders import Folders, remove
from handrail.server.access import Actor, Admin, Member
from handrail.server.audit import audit
from handrail.server.hosted.finding import agent_of
from handrail.server.services import Db, Services, Shared
from handrail.server.shapes import Body, Id, View

router = APIRouter(prefix=OF_AN_AGENT, tags=["abilities"])


class AbilitiesRequest(Body):
    searches_web: bool
    shares_workspace: bool


class AgentAbilities(View):
    can_run: bool
    run_problem: str  # for admins
    can_search: bool
    scans_files: bool
    searches_web: bool
    shares_workspace: bool


@router.get("/abilities")
async def get_abilities(actor: Member, agent: Id, db: Db, services: Shared) -> AgentAbilities:
    await agent_of(db, actor.org_id, agent)
    return _view(await switches_of(db, agent), actor, services)


@router.put("/abilities")
async def set_abilities(
    actor: Admin, agent: Id, body: AbilitiesRequest, db: Db, services: Shared
) -> AgentAbilities:
    found = await agent_of(db, actor.org_id, agent)
    switches = await db.merge(Switches(agent_id=agent, **body.model_dump()))
    states = ", ".join(f"{name} {'on' if is_on else 'off'}" for name, is_on in body)
    audit(db, actor, "agent.abilities_changed", f"{found.name}: {states}")
    return _view(switches, actor, services)


@router.delete("/workspace", status_code=204)
async def empty_workspace(actor: Member, agent: Id, db: Db, services: Shared) -> None:
    """The caller's own, or for an admin the one that all members share."""
    found = await agent_of(db, actor.org_id, agent)
    membership: str | None = await membership_of(db, actor.org_id, actor.user_id)
    if (await switches_of(db, agent)).shares_workspace:
        actor.require("admin")
        audit(db, actor, "agent.workspace_emptied", found.name)
        membership = None
    if os.path.isdir(path := services.the(Folders).path(agent, membership)):
        await asyncio.to_thread(remove, path)
        os.makedirs(path, exist_ok=True)


def _view(switches: Switches, actor: Actor, services: Services) -> AgentAbilities:
    folders = services.the(Folders)
    return AgentAbilities(
        can_run=folders.may_run,
        run_problem=folders.run_problem * actor.is_at_least("admin"),
        can_search=bool(services.options.search_url),
        scans_files=bool(services.options.clamd),
        searches_web=switches.searches_web,
        shares_workspace=switches.shares_workspace,
    )
