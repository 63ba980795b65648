"""Wires up the parts of one task, and of its subagents."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.agent.limits import Limits
from handrail.agent.loop import Loop, Steer
from handrail.agent.route import Route
from handrail.agent.window import Window
from handrail.bridge import is_registered
from handrail.context.scope import Scope
from handrail.engine.rulebook import TaskRulebook
from handrail.engine.workspace import Workspace
from handrail.gate.approvals import Approvals
from handrail.gate.checkpoints import Checkpoints
from handrail.gate.containment import Containment
from handrail.gate.gate import Gate
from handrail.gate.guide import Guide
from handrail.gate.judge import Judge
from handrail.host.environment import find_shell
from handrail.host.settings import LiveSettings
from handrail.protocol.methods.tasks import StartTask, Terms
from handrail.protocol.settings import HookSettings, Settings
from handrail.records.budget import Budget
from handrail.runners.desk import ChatDesk
from handrail.runners.local import LocalRunner
from handrail.runners.runner import Work
from handrail.tools.base import Bench
from handrail.tools.catalog import Foreign, Toolbox

if TYPE_CHECKING:
    from handrail.engine.hooks import TaskHooks
    from handrail.runners.subagents import Subagents


class Assembly:
    """Holds what a task shares with its subagents."""

    _approvals_type, _rulebook_type = Approvals, TaskRulebook
    _gives_guidance = True  # a folder's instructions, with the first call that works there

    def __init__(
        self,
        workspace: Workspace,
        request: StartTask,
        terms: Terms,
        settings: Settings,
        scope: Scope,
        journal: Journal,
        steer: Steer,
    ) -> None:
        self.approvals = self._approvals_type(journal, scope.redactor, request.can_approve)
        self._workspace, self._request, self._settings = workspace, request, settings
        self._scope, self._steer = scope, steer
        live = LiveSettings(workspace.config_file)
        self._budget = Budget(
            workspace.ledger,
            lambda: journal.origin,  # known once the task has begun
            terms.max_cost,
            lambda: live.current().spending,
        )
        self._limits = Limits(terms.max_steps, self._budget.try_reserve)
        self._containment = Containment(
            workspace.sandboxes,
            settings.sandbox,
            scope.outside_env,
            scope.folders,
            scope.privacy,
            scope.mirror.worktree if scope.mirror else None,
        )
        self._commands_turn = asyncio.Lock()
        self._hooks = self._task_hooks(terms, journal)
        workspace.store.blobs.limit = settings.undo.max_megabytes * 10**6

    def runner(
        self, journal: Journal, task: str, terms: Terms, route: Route
    ) -> tuple[LocalRunner, Window, Bench]:
        settings, bench = self._settings, self._bench(journal, task)
        bench.closing.callback(self._budget.free_use.catch_up)
        withheld = ["subagents"] * (journal.chat.count("/") >= settings.subagents.max_depth)
        withheld += ["editor"] * (not is_registered(bench.env))
        tools = Toolbox(journal.loaded, withheld, self._mcp_tools(journal, terms))
        gate, desk, checkpoints = self._gate(journal, terms, bench, tools, route)
        window = Window(
            route,
            terms.effort,
            journal,
            self._limits,
            settings.compaction,
            tools.specs,
            on_compaction=bench.coverage.forget,  # what it no longer sees, it must not rewrite
        )
        loop = Loop(window, gate, journal, self._limits, self._steer)
        work = self._hooked(bench, journal, checkpoints)(loop.run)
        return LocalRunner(work, self._limits, bench, journal, desk, checkpoints), window, bench

    def _gate(
        self, journal: Journal, terms: Terms, bench: Bench, tools: Toolbox, route: Route | None
    ) -> tuple[Gate, ChatDesk, Checkpoints]:
        """Without a route, there are no subagents."""
        workspace, folders = self._workspace, self._scope.folders
        is_read_only, depth = terms.access == "read-only", journal.chat.count("/")
        desk = ChatDesk(
            journal,
            self.approvals,
            tools,
            is_read_only,
            lambda: self._subagents(journal, terms, route),
        )
        rulebook = self._rulebook_type(
            workspace, self._request, terms.access, folders, bench.privacy
        )
        asker = "Subagent: " * bool(depth)
        judge = Judge(rulebook, self.approvals, self._containment, bench.outside_env, asker)
        hooks = self._hooks
        may_change_files = not is_read_only or hooks is not None
        baselines = workspace.baselines(folders) if may_change_files else []
        checkpoints = Checkpoints(baselines, folders, workspace.activity, self._commands_turn)
        guide = Guide(self._scope, journal, self._request.ide_context and self._gives_guidance)
        around = hooks.for_calls(bench, journal, checkpoints) if hooks else None
        containment = self._containment
        gate = Gate(bench, journal, judge, containment, checkpoints, tools, desk, guide, around)
        return gate, desk, checkpoints

    def _hooked(
        self, bench: Bench, journal: Journal, checkpoints: Checkpoints
    ) -> Callable[[Work], Work]:
        hooks = self._hooks
        return lambda work: hooks.around(work, bench, journal, checkpoints) if hooks else work

    def _task_hooks(self, terms: Terms, journal: Journal) -> "TaskHooks | None":
        own, scope = self._settings.hooks, self._scope
        if own == HookSettings() and not scope.shelves.hook_files():
            return None
        from handrail.engine.hooks import TaskHooks

        return TaskHooks(own, scope, terms.access, journal, self.approvals, self._containment)

    def _mcp_tools(self, journal: Journal, terms: Terms) -> Foreign | None:
        workspace, scope, brought = self._workspace, self._scope, self._request.mcp_servers
        if not (scope.mcp_servers or brought) or not (scope.is_trusted or terms.access == "full"):
            return None
        from handrail.mcp.configuration import entries_for
        from handrail.mcp.offer import Offer

        entries = entries_for(scope, workspace.root, brought)
        return (
            Offer(workspace.mcp, entries, journal, terms.access == "read-only") if entries else None
        )

    def _subagents(self, parent: Journal, terms: Terms, route: Route | None) -> "Subagents":
        from handrail.runners.subagents import Subagents

        assert route

        def runner(child: Journal, task: str, terms: Terms) -> LocalRunner:
            return self.runner(child, task, terms, route.for_subagent())[0]

        terms = replace(terms, model=route.for_subagent().first_choice or terms.model)
        return Subagents(parent, terms, self._limits, self._settings.subagents.max_count, runner)

    def _bench(self, journal: Journal, task: str) -> Bench:
        workspace, scope = self._workspace, self._scope
        return Bench(
            chat=journal.top.chat,
            task=task,
            folders=scope.folders,
            env=scope.env,
            outside_env=scope.outside_env,
            shell=find_shell(scope.outside_env),
            settings=self._settings,
            editors=workspace.editors,
            activity=workspace.activity,
            jobs=workspace.jobs,
            privacy=scope.privacy,
            redactor=scope.redactor,
            seen=journal.seen,
            blob=journal.blob,
            is_trusted=scope.is_trusted,
            shelves=scope.shelves,
        )
