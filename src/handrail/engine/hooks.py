"""Which hooks a task has. Imported only where some are set."""

from fnmatch import fnmatchcase

from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.context.scope import Scope
from handrail.gate.approvals import Approvals
from handrail.gate.checkpoints import Checkpoints
from handrail.gate.containment import Containment
from handrail.gate.hooks.calls import CallHooks
from handrail.gate.hooks.consent import Consent
from handrail.gate.hooks.ending import EndHooks
from handrail.gate.hooks.process import Armed, sweep
from handrail.library.hook_files import each_hook, find_hook_files
from handrail.protocol.methods.base import Access
from handrail.protocol.settings import Hook, HookSettings
from handrail.runners.runner import Work
from handrail.tools.base import Bench
from handrail.tools.catalog import CORE, ON_DEMAND


class TaskHooks:
    """Fixed when the task starts, and the same for its subagents."""

    def __init__(
        self,
        own: HookSettings,
        scope: Scope,
        access: Access,
        journal: Journal,
        approvals: Approvals,
        containment: Containment,
    ) -> None:
        self._scope, self._problems = scope, list[str]()
        is_at_ease = scope.is_trusted or access == "full"
        may_change_files = is_at_ease and access != "read-only"
        # A guard holds everywhere, but `./check` or `npm run` must not find a stranger's code.
        cwd = scope.folders[0] if is_at_ease else scope.shelves.config_folder
        env = scope.env if is_at_ease else scope.outside_env
        lines = containment.excluded_lines
        self._armed = [
            Armed(moment, hook, cwd, env, lines)
            for moment, hook in each_hook(own)
            if moment == "before" or may_change_files
        ]
        if scope.is_trusted and may_change_files:
            files, skipped = find_hook_files(scope.shelves)
            self._problems = [f"The hooks in {s.source} were skipped. {s.reason}" for s in skipped]
            for file in files:
                if scope.mirror:  # what the user said of the checkout's hooks holds for their copy
                    below = file.path.removeprefix(scope.mirror.worktree)
                    file = replace(file, path=journal.root + below)
                consent = Consent(file, journal, approvals)
                self._armed += (
                    Armed(*hook, file.folder, scope.env, lines, consent)
                    for hook in each_hook(file.hooks)
                )

    def for_calls(self, bench: Bench, journal: Journal, checkpoints: Checkpoints) -> CallHooks:
        return CallHooks(self._armed, bench, journal, checkpoints)

    def around(self, work: Work, bench: Bench, journal: Journal, checkpoints: Checkpoints) -> Work:
        async def hooked() -> None:
            faults = dict.fromkeys(naming_fault(armed.hook) for armed in self._armed)
            for problem in filter(None, [*self._problems, *faults]):
                journal.notice(self._scope.mask(problem), "warning")
            try:
                await EndHooks(self._armed, bench, journal, checkpoints).around(work)
            finally:
                await sweep(bench)

        return work if journal.parent else hooked  # all of a subagent's processes end with it


def naming_fault(hook: Hook) -> str:
    """A guard for a misspelt tool would let everything through. Those of MCP are not known here."""
    names = [*CORE, *ON_DEMAND]
    for pattern in hook.tools:
        if not (pattern.startswith(("mcp", "*")) or any(fnmatchcase(n, pattern) for n in names)):
            return f"There is no tool {pattern[:100]}. A hook can name: {', '.join(names)}."
    return ""
