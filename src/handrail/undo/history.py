"""Undo, redo and rewind for one chat."""

from handrail.host.activity import FileActivity
from handrail.host.editors import Editors
from handrail.protocol.changes import Restored
from handrail.protocol.errors import UsageError
from handrail.protocol.items import NoticeItem
from handrail.protocol.log import Reverted, Undone
from handrail.protocol.methods.changes import Redo, Undo
from handrail.undo.folders import Folders, is_empty, to_make, to_remove
from handrail.undo.restore import Restoration
from handrail.undo.review import Review, selected

_NAMES_IN_A_NOTE = 20


class History:
    def __init__(self, review: Review, editors: Editors, activity: FileActivity) -> None:
        self._review, self._editors, self._activity = review, editors, activity
        self._journal, self._tasks = review.journal, review.journal.tallies
        self._passed_over: list[str] = []  # later tasks, with nothing to undo

    async def undo(self, request: Undo) -> Restored:
        journal, hidden = self._journal, self._journal.hidden
        if request.rewind:
            if request.paths or request.hunk or request.hunk_id:
                raise UsageError("A rewind takes back whole tasks. Leave out the file and hunk.")
            visible = [task for task in self._tasks if task not in hidden]
            first = (
                self._review.known(request.task) if request.task else next(reversed(visible), "")
            )
            if first not in visible:
                raise UsageError("That has been rewound already.")
            tasks = visible[visible.index(first) :]
            hidden = [*hidden, *tasks]
        else:
            tasks = [
                self._review.known(request.task) if request.task else self._latest(request, False)
            ]
        goal: Undone = {
            task: {
                path: sorted(self._review.undone(task, path) | self._chosen(task, path, request))
                for path in self._review.paths(task, request.paths)
            }
            for task in reversed(tasks)
        }
        folders = [path for task in tasks for path in to_remove(journal, task, request.paths)]
        return await self._reach(goal, folders, hidden, request, is_undo=True)

    async def redo(self, request: Redo) -> Restored:
        journal = self._journal
        if journal.before_last_undo and not (request.task or request.paths or request.hunk):
            earlier = journal.before_last_undo[-1]
            goal: Undone = {}
            folders: list[str] = []
            for task, states in reversed(earlier.undone.items()):
                made = self._tasks[task].folders.all
                goal[task] = {path: state for path, state in states.items() if path not in made}
                folders += made.intersection(states)
            return await self._reach(goal, folders, earlier.hidden, request, is_undo=False)
        task = self._review.known(request.task) if request.task else self._latest(request, True)
        files = {
            path: sorted(self._review.undone(task, path) - self._chosen(task, path, request))
            for path in self._review.paths(task, request.paths)
        }
        folders = to_make(journal, task, request.paths)
        return await self._reach({task: files}, folders, journal.hidden, request, is_undo=False)

    async def _reach(
        self, goal: Undone, chosen: list[str], hidden: list[str], request: Redo, is_undo: bool
    ) -> Restored:
        """`chosen` are the folders that the request covers."""
        journal, folders = self._journal, Folders(self._journal, goal, is_undo)
        chosen = [] if request.hunk or request.hunk_id else chosen
        plans: dict[str, Restoration] = {}
        for task, files in goal.items():
            for path, numbers in files.items():
                made, undone = self._review.revisions(task, path), self._review.undone(task, path)
                if undone != set(numbers):
                    if path not in plans:
                        plans[path] = await Restoration.begin(
                            path, made[0].change.shown, self._editors
                        )
                    may_merge = request.merge or bool(request.hunk or request.hunk_id)
                    plans[path].step(
                        made, undone, numbers, may_merge, may_merge or path in request.paths
                    )
        moves_chat = hidden != journal.hidden
        if not (plans or moves_chat or any(is_empty(path) or not is_undo for path in chosen)):
            raise UsageError(f"There is nothing to {'undo' if is_undo else 'redo'} there.")
        done: list[Restoration] = []
        # Chat and code move together or not at all.
        if not (moves_chat and any(plan.conflict for plan in plans.values())):
            self._activity.touch(plans)
            await _write(plans, folders, chosen)
            done = [plan for plan in plans.values() if not plan.conflict]
        conflicts = [plan.conflict for plan in plans.values() if plan.conflict] + folders.conflicts
        if conflicts and moves_chat:
            await _take_back(done, folders)
            done, hidden = [], journal.hidden
        paths, reached = {plan.path for plan in done}, folders.reached
        for task, files in goal.items():
            reached[task] |= {path: state for path, state in files.items() if path in paths}
        names = [*(plan.shown for plan in done), *folders.shown(paths)]
        if any(reached.values()) or hidden != journal.hidden:
            self._record(reached, names, hidden, is_undo)
        passed = [*goal, *self._passed_over]
        not_covered = [name for task in passed for name in self._tasks[task].beyond_undo]
        return Restored(journal.chat, names, conflicts, not_covered, len(hidden))

    def _record(self, reached: Undone, done: list[str], hidden: list[str], is_undo: bool) -> None:
        journal = self._journal
        names = ", ".join(done[:_NAMES_IN_A_NOTE]) or "no file"
        names += f" and {len(done) - _NAMES_IN_A_NOTE} more" * (len(done) > _NAMES_IN_A_NOTE)
        if hidden != journal.hidden:
            notice, note = f"{'Rewound' if is_undo else 'Brought back'} the chat and {names}.", ""
        elif is_undo:
            notice = f"Undid changes to {names}."
            note = (
                f"The user undid changes of yours to {names}. Do not make them again unless asked."
            )
        else:
            notice, note = (
                f"Redid changes to {names}.",
                f"The user restored your changes to {names}.",
            )
        item = NoticeItem(journal.feed.new_id(), journal.task, "info", notice)
        with journal.store.transaction(flush=True):
            moved = {*reached, *journal.hidden}
            journal.write(Reverted(reached, hidden, is_undo, note), items=[item])
            for task in moved:
                is_undone = task in hidden or any(journal.undone.get(task, {}).values())
                journal.store.routes.set_undone(task, is_undone)
        if not note and journal.feed.state.plan != journal.transcript.plan:
            journal.feed.change(plan=journal.transcript.plan, plan_awaits_approval=False)
            journal.feed.save_state()

    def _latest(self, request: Redo, undone: bool) -> str:
        """The newest task with something to undo, or to redo, among the requested files."""
        for task, tally in reversed(self._tasks.items()):
            for path in selected(list(tally.changes), request.paths):
                now = self._review.undone(task, path)
                if now if undone else not now or self._review.hunks(task, path) - now:
                    return task
            if undone and to_make(self._journal, task, request.paths):
                return task
            if not undone and any(map(is_empty, to_remove(self._journal, task, request.paths))):
                return task
            if not undone and not request.paths and not tally.changes:
                self._passed_over.append(task)
                if tally.not_covered:
                    raise UsageError(self._why_not(list(tally.not_covered)))
        raise UsageError(f"There is nothing to {'redo' if undone else 'undo'} in this chat.")

    def _why_not(self, not_covered: list[str]) -> str:
        names = ", ".join(not_covered[:_NAMES_IN_A_NOTE])
        earlier = [task for task, tally in self._tasks.items() if tally.changes][-1:]
        way_on = "".join(f" For the one before: handrail undo --task {task}" for task in earlier)
        return f"Undo does not cover what the last task changed: {names}.{way_on}"

    def _chosen(self, task: str, path: str, request: Redo) -> set[int]:
        numbers = self._review.hunks(task, path)
        if request.hunk_id:
            ids = self._review.hunk_ids(task, path)
            return {number for number in numbers if ids[number] == request.hunk_id}
        if request.hunk is None:
            return numbers
        if len(self._review.paths(task, request.paths)) != 1 or request.hunk not in numbers:
            raise UsageError("Name one file, and a hunk number that `handrail diff` shows for it.")
        return {request.hunk}


async def _write(plans: dict[str, Restoration], folders: Folders, chosen: list[str]) -> None:
    """Removals come first, and those of a folder's files before its own."""
    ordered = sorted(plans.values(), key=lambda plan: -len(plan.path))
    for plan in (plan for plan in ordered if not plan.wanted):
        await plan.write()
    folders.move(chosen, plans)
    for plan in (plan for plan in ordered if plan.wanted):
        await plan.write()


async def _take_back(done: list[Restoration], folders: Folders) -> None:
    written, removed = [p for p in done if p.wanted], [p for p in done if not p.wanted]
    for plan in reversed(written):
        await plan.take_back()
    folders.take_back()
    for plan in reversed(removed):
        await plan.take_back()
