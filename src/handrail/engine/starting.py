"""From a request to a task whose start is on the record."""

import asyncio
import functools
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.agent.route import Route
from handrail.context.briefing import Briefing, Gathered
from handrail.context.scope import Scope
from handrail.engine.assembly import Assembly
from handrail.engine.briefings import Briefings
from handrail.engine.connection import Connection
from handrail.engine.follow_ups import FollowUps
from handrail.engine.opening import check_start, record_start
from handrail.engine.routes import open_route
from handrail.engine.running import RunningTask
from handrail.engine.scopes import keep_secrets_of, scope_for
from handrail.engine.terms import answerer, carried_over, filled_in, terms_of
from handrail.engine.workspace import Workspace
from handrail.models.port import Caller
from handrail.protocol.errors import ConflictError
from handrail.protocol.methods.tasks import WORKFLOW, StartTask, TaskReceipt, Terms
from handrail.rpc.places import new_chat_id
from handrail.runners.runner import Runner

if TYPE_CHECKING:
    from handrail.engine.remote import Host


class Starter:
    def __init__(
        self,
        workspace: Workspace,
        briefings: Briefings,
        follow_ups: FollowUps,
        free_chat: Callable[[str], str],
        launch: Callable[[RunningTask, bool], None],
    ) -> None:
        self._workspace, self._briefings, self._follow_ups = workspace, briefings, follow_ups
        self._free_chat, self._launch = free_chat, launch

    async def start(
        self, given: StartTask, client: Connection, chat: str | None, follow_up: int | None = None
    ) -> TaskReceipt:
        if not (given.worktree or self._workspace.worktree_of(chat)):
            return await self._begin(given, client, chat, follow_up)
        from handrail.engine.worktrees import entered

        async with entered(self._workspace, chat, given, client.env) as (path, notice):
            return await self._begin(given, client, chat, follow_up, path, notice)

    async def _begin(
        self,
        given: StartTask,
        client: Connection,
        chat: str | None,
        follow_up: int | None,
        worktree: str | None = None,
        notice: str = "",
    ) -> TaskReceipt:
        workspace, caller = self._workspace, self._workspace.caller(client.env)
        latest = workspace.store.tasks.latest(chat) if chat else None
        earlier = carried_over(latest.terms, given, bool(follow_up)) if latest else None
        host = await self._host(given, caller, chat, latest.terms if latest else None)
        request = filled_in(given, caller, earlier)
        caller = replace(caller, key=request.key)
        scope = scope_for(workspace, request.folders, caller, request.trusted, worktree)
        keep_secrets_of(request.mcp_servers, scope)
        if host and host.key:
            scope.redactor.learn([host.key])
        request = scope.mirror.request(request) if scope.mirror else request
        uncapped, request = request, host.fit(request) if host else request
        route, gathered = await self._prepare(request, caller, scope, host)
        if chat and follow_up and self._follow_ups.get(chat, follow_up).prompt != given.prompt:
            raise ConflictError("The message was edited while it was being sent. Send it again.")

        # From here on nothing waits, so no second task can slip into the chat.
        journal = workspace.journal(self._free_chat(chat) if chat else self._new_chat(given))
        terms = terms_of(request, route)
        if workspace.worktree_of(chat) != (None if notice else worktree):
            raise ConflictError("This chat's worktree has just changed. Send the message again.")
        check_start(journal, request, terms)
        as_asked = uncapped if request.reviewed else request
        briefing = self._briefing(as_asked, scope, journal, gathered, route)
        steer = functools.partial(self._follow_ups.steer, scope=scope)
        parts = (workspace, request, terms, caller.settings, scope, journal, steer)
        receipt = TaskReceipt(journal.chat, os.urandom(6).hex())
        runner: Runner
        if isinstance(route, Route):
            assembly = Assembly(*parts)
            runner, window, bench = assembly.runner(journal, receipt.task, terms, route)
        else:
            assembly, window = route.assembly(*parts), None
            runner, bench = route.runner(assembly, journal, receipt.task, terms)
        client.subscribe(journal.feed)
        with workspace.store.transaction():
            workspace.store.receipts.put(given, receipt)
            if follow_up:
                self._follow_ups.remove(journal.chat, follow_up)
            record_start(journal, request, terms, bench, briefing)
            if host:
                host.introduce(journal, uncapped.access, terms)
            if notice:  # the worktree is new
                journal.feed.change(worktree=worktree)
                journal.feed.save_state()
                journal.notice(notice)
        task = RunningTask(runner, journal, window, assembly.approvals, request.detach, client)
        self._launch(task, request.can_approve)
        return receipt

    async def _host(
        self, request: StartTask, caller: Caller, chat: str | None, terms: Terms | None
    ) -> "Host[Any] | None":
        """What a hosted agent or a workflow needs is imported only for one."""
        workspace = self._workspace
        who = answerer(request.agent, terms, workspace.store, caller.settings)
        if who == "local":
            return None
        if who == "workflow":
            from handrail.engine.workflow_assembly import workflow_host

            return await workflow_host(workspace, request, caller, chat, terms)
        from handrail.engine.hosted_assembly import AgentHost
        from handrail.engine.hosting import agent_for

        return AgentHost(await agent_for(workspace, request, caller, chat, terms), caller.settings)

    async def _prepare(
        self, request: StartTask, caller: Caller, scope: Scope, host: "Host[Any] | None"
    ) -> tuple["Route | Host[Any]", Gathered | None]:
        if request.resume or request.reviewed is not None:
            return host or await open_route(self._workspace, request, caller), None
        for_workflow = bool(host and host.first_choice.startswith(WORKFLOW))
        with self._briefings.surveying(request, scope, for_workflow) as surveys:
            await asyncio.sleep(0)  # lets git start, so that it works while the model is opened
            route = host or await open_route(self._workspace, request, caller)
            gathered = await self._briefings.gather(request, scope, surveys)
            return route, host.trim(gathered) if host else gathered

    def _briefing(
        self,
        request: StartTask,
        scope: Scope,
        journal: Journal,
        gathered: Gathered | None,
        route: "Route | Host[Any]",
    ) -> Briefing:
        if request.resume:
            return Briefing(told=journal.surroundings)
        for_workflow = route.first_choice.startswith(WORKFLOW)
        if gathered is None:
            return self._briefings.reviewed(request, scope, journal, for_workflow)
        return self._briefings.compose(
            gathered, request, scope, journal, for_workflow, route.window
        )

    def _new_chat(self, request: StartTask) -> str:
        if request.new_chat and self._workspace.store.chats.has(request.new_chat):
            raise ConflictError(f"There is a chat {request.new_chat} already. Name it as `chat`.")
        return request.new_chat or new_chat_id()
