"""What one task did and spent, worked out from its log entries alone."""

from collections.abc import Callable

from msgspec.structs import replace

from handrail.agent.made_folders import MadeFolders
from handrail.host.diffs import count_lines
from handrail.protocol.changes import Change, Version
from handrail.protocol.effects import Lasting, RunCommand
from handrail.protocol.items import CommandSummary, FileSummary
from handrail.protocol.log import Settled, Spent
from handrail.protocol.messages import Usage
from handrail.protocol.methods.oversight import TaskSummary

SUMMARY_CHARACTERS = 500


class Tally:
    def __init__(self) -> None:
        self.usage = Usage()
        self.known_cost = 0.0
        self.cost_is_known = True
        self.is_estimated = False
        self.steps = 0
        self.text = self.commentary = ""  # of the latest reply, and of the latest that had any
        self.commands: list[CommandSummary] = []
        self.jobs: dict[str, CommandSummary] = {}  # the commands that went on in the background
        # By path, one change for each unbroken run of them. What the user did to the file
        # between two runs is not the task's work.
        self.changes: dict[str, list[Change]] = {}
        self.change_count = 0
        self.folders = MadeFolders()
        self.not_covered: dict[str, None] = {}
        self.also_changed: dict[str, None] = {}
        self.conflicts: dict[str, None] = {}  # files that were another subagent's to change
        self._changed_twice: set[str] = set()
        self._fresh_from = 0  # commands before this one are stale already

    @property
    def beyond_undo(self) -> list[str]:
        return [*self.not_covered, *self.also_changed]

    @property
    def cost(self) -> float | None:
        return round(self.known_cost, 8) if self.cost_is_known else None

    def summed_up(self, task: TaskSummary) -> TaskSummary:
        tokens = self.usage.input_tokens + self.usage.output_tokens
        commentary = self.commentary[:SUMMARY_CHARACTERS]
        return replace(task, commentary=commentary, tokens=tokens, cost_usd=self.cost)

    def spend(self, spent: Spent) -> None:
        self.usage += spent.usage
        self.is_estimated |= spent.is_estimate
        self.known_cost += spent.cost_usd or 0.0
        self.cost_is_known &= spent.cost_usd is not None

    def count(self, effect: Lasting | None, outcome: Settled) -> None:
        self.change_count += len(outcome.changes)
        for change in outcome.changes:
            if change.path not in self.folders.all:  # or undo would bring the task's own back
                self._add(change)
        self.folders.count(outcome)
        self.not_covered |= dict.fromkeys(outcome.not_covered)
        self.also_changed |= dict.fromkeys(outcome.also_changed)
        if outcome.changes:
            for command in self.commands[self._fresh_from :]:
                command.stale = True
            self._fresh_from = len(self.commands)
        missed_an_edit = not self.changes.keys().isdisjoint(outcome.unsaved)
        if outcome.check:
            check = CommandSummary(outcome.check, outcome.exit_code, missed_an_edit, True)
            self.commands.append(check)
        if isinstance(effect, RunCommand) and outcome.took_effect:
            self.commands.append(CommandSummary(effect.command, outcome.exit_code, missed_an_edit))
            if outcome.job:
                self.jobs[outcome.job] = self.commands[-1]

    def files(self, blob: Callable[[str], bytes | None]) -> list[FileSummary]:
        summaries = []
        for runs in self.changes.values():
            counted = [self._net(run, blob) for run in runs]
            added, removed = (sum(numbers) for numbers in zip(*counted, strict=True))
            summaries.append(FileSummary(runs[0].shown, added, removed))
        return summaries

    def _net(self, run: Change, blob: Callable[[str], bytes | None]) -> tuple[int, int]:
        """A run's own figures are sums, which count a line twice if it was changed twice."""
        if run.path in self._changed_twice:
            old, new = (blob(v.digest) if v else b"" for v in (run.before, run.after))
            if old is not None and new is not None:
                return count_lines(old, new)
        return run.added, run.removed

    def _add(self, change: Change) -> None:
        runs = self.changes.setdefault(change.path, [])
        if runs and _digest(runs[-1].after) == _digest(change.before):
            first = runs.pop()
            before, after = (
                _with_mode(first.before, change.before),
                _with_mode(change.after, first.after),
            )
            modes, is_doubtful = change.folder_modes, first.is_doubtful or change.is_doubtful
            added, removed = first.added + change.added, first.removed + change.removed
            change = replace(first, before=before, after=after, added=added, removed=removed)
            change = replace(change, folder_modes=modes, is_doubtful=is_doubtful)
            self._changed_twice.add(change.path)
        if change.before != change.after:
            runs.append(change)
        if not runs:
            del self.changes[change.path]


def _digest(version: Version | None) -> str | None:
    return version.digest if version else None


def _with_mode(version: Version | None, neighbour: Version | None) -> Version | None:
    """An edit keeps the mode, so it is known from the command next to it."""
    return (
        Version(version.digest, version.mode or neighbour.mode)
        if version and neighbour
        else version
    )
