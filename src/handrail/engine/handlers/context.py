import asyncio

from handrail.context.finding import find
from handrail.engine import secrecy
from handrail.engine.connection import Connection
from handrail.engine.scopes import real_folders, scope_for
from handrail.engine.service import Service
from handrail.engine.terms import answerer
from handrail.protocol.methods.context import ContextPreview, ContextRequest, FindPaths, FoundPaths


async def context_preview(
    engine: Service, params: ContextRequest, client: Connection
) -> ContextPreview:
    workspace, journal = engine.workspace, None
    if params.chat or params.continue_latest:
        journal = engine.tasks.journal(workspace.chat_or_latest(params.chat))
    worktree = workspace.worktree_of(journal.chat if journal else None)
    caller = workspace.caller(client.env)
    scope = scope_for(workspace, params.folders, caller, params.trusted, worktree)
    params = scope.mirror.request(params) if scope.mirror else params
    latest = workspace.store.tasks.latest(journal.chat) if journal else None
    who = answerer(params.agent, latest.terms if latest else None, workspace.store, caller.settings)
    return await engine.tasks.briefings.preview(params, scope, journal, who == "workflow")


async def context_find(engine: Service, params: FindPaths, client: Connection) -> FoundPaths:
    workspace, listings = engine.workspace, engine.tasks.briefings.listings
    folders = real_folders(params.folders)
    privacy = secrecy.privacy(workspace, folders, workspace.caller(client.env).settings)
    current = await asyncio.gather(*map(listings.current, folders))
    for folder in folders:
        listings.refresh_if_old(folder)
    return FoundPaths(find(params.query, current, privacy, params.limit))
