from handrail.engine import rulebook
from handrail.engine.connection import Connection
from handrail.engine.service import Service
from handrail.host.environment import without_programs_in
from handrail.protocol.methods.base import Empty, Params
from handrail.protocol.methods.permissions import Permissions, RemoveRule, SandboxReport, SetTrust


async def permission_list(engine: Service, params: Params, client: Connection) -> Permissions:
    workspace = engine.workspace
    settings = workspace.caller(client.env).settings
    allow, deny = (
        settings.commands.allow + settings.tools.allow,
        settings.commands.deny + settings.tools.deny,
    )
    accepted = sorted(rulebook.accepted_commands(workspace))
    return Permissions(workspace.trust, list(allow), list(deny), accepted)


async def permission_remove(engine: Service, params: RemoveRule, client: Connection) -> Empty:
    rulebook.remove_rule(engine.workspace, params.kind, params.rule)
    return Empty()


async def permission_trust(engine: Service, params: SetTrust, client: Connection) -> Empty:
    engine.workspace.set_trust("granted" if params.trusted else "revoked")
    if not params.trusted:
        await engine.tasks.stop_all("Trust in this workspace was revoked.")
        await engine.workspace.jobs.stop_all()
    return Empty()


async def sandbox_report(engine: Service, params: Params, client: Connection) -> SandboxReport:
    return await sandbox_of(engine, client)


async def sandbox_of(engine: Service, client: Connection) -> SandboxReport:
    workspace = engine.workspace
    env = without_programs_in({"PATH": "", **client.env}, [workspace.root])
    return (await workspace.sandboxes.get(env, workspace.caller(env).settings.sandbox)).report
