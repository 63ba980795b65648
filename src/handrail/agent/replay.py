"""The state that follows from a chat's log."""

from collections import deque
from typing import assert_never

import msgspec
from msgspec.structs import replace

from handrail.agent.tally import Tally
from handrail.agent.transcript import Transcript
from handrail.host.paths import moved
from handrail.protocol.log import (
    SKILL_CATALOG,
    STANDING_LABELS,
    Began,
    Compacted,
    Consulted,
    Delegated,
    Ended,
    Entry,
    Hooked,
    Intended,
    JobExited,
    Kept,
    Linked,
    MemoryReset,
    Planned,
    Relayed,
    Reverted,
    Said,
    Settled,
    Spawned,
    Spent,
    Undone,
)
from handrail.protocol.messages import AssistantMessage, ToolCall
from handrail.store.store import Store


class Replay:
    def __init__(self, store: Store, chat: str, root: str) -> None:
        self.store, self.chat = store, chat
        self.spawned: list[str] = []  # the chats of the first unanswered call's subagents
        self.task = self.origin = ""
        self.task_is_open = self.can_resume = False
        self.surroundings = ""
        self.tally = Tally()
        self.seen: dict[str, str] = {}
        self.loaded: dict[str, None] = {}  # tools, in the order in which they came
        self.open_calls: deque[ToolCall] = deque()
        self.intent: Intended | None = None
        self.is_in_a_hook = False
        self.tallies: dict[str, Tally] = {}  # by task, oldest first
        self.undone: Undone = {}
        self.hidden: list[str] = []
        self.kept: set[str] = set()  # ids of hunks
        self.before_last_undo: list[Reverted] = []  # a stack of what a plain redo returns to
        self.root = self._root_then = root
        self._resets = 0
        self._transcript: Transcript | None = Transcript([], 0)
        self._continues = False
        for entry in self.store.entries(chat):
            self._apply(entry)

    @property
    def transcript(self) -> Transcript:
        if self._transcript is None:
            self._transcript = Transcript(self.hidden, self._resets)
            for entry in self.store.entries(self.chat):
                self._transcript.apply(entry)
        return self._transcript

    def _apply(self, entry: Entry) -> None:
        if self._transcript:
            self._transcript.apply(entry)
        match entry:
            case Said(message):
                if isinstance(message, AssistantMessage):
                    self.open_calls.extend(message.calls)
                    self.tally.steps += 1
                    self.tally.text = (self.tally.text if self._continues else "") + message.text
                    self.tally.commentary = self.tally.text or self.tally.commentary
                self._continues = entry.continues
                if entry.standing.get(SKILL_CATALOG):
                    self.loaded["skill"] = None
            case Spent():
                self.tally.spend(entry)
            case Settled():
                self.open_calls.popleft()
                self.seen.update(entry.seen)
                self.loaded.update(dict.fromkeys(entry.loaded))
                self.tally.count(self.intent.effect if self.intent else None, self._moved(entry))
                self.intent, self.spawned = None, []
            case Intended():
                self.intent = entry
            case Spawned(chats):
                self.spawned = chats
            case Hooked():
                self.is_in_a_hook = True
            case Delegated(effect, outcome):
                self.is_in_a_hook = False
                self.tally.count(effect, self._moved(outcome))
            case Began(task, root, surroundings):
                self.task, self.surroundings, self.task_is_open = task, surroundings, True
                self.tally = self.tallies[task] = Tally()
                self._root_then, self.origin = root, entry.origin or task
                self.before_last_undo.clear()
            case Compacted():
                self.loaded["evidence"] = None
                if entry.start:
                    self.surroundings = _only_standing(self.surroundings)
            case MemoryReset():
                self._resets, self._transcript = self._resets + 1, None
            case Reverted():
                self._apply_reversal(entry)
            case JobExited(job, exit_code):
                self.tally.jobs[job].exit_code = exit_code
            case Kept(hunks):
                self.kept.update(hunks)
            case Ended(status):
                self.task_is_open, self.can_resume = False, status != "done"
            case Planned() | Linked() | Relayed() | Consulted():
                pass
            case _:
                assert_never(entry)

    def _apply_reversal(self, entry: Reverted) -> None:
        earlier: Undone = {}
        for task, files in entry.undone.items():
            state, earlier[task] = self.undone.setdefault(task, {}), {}
            for path, numbers in files.items():
                path = self._path_now(path)
                earlier[task][path], state[path] = state.get(path, []), numbers
                if not entry.note:  # a rewind: the model has forgotten what it saw there
                    self.seen.pop(path, None)
        if entry.is_undo:
            self.before_last_undo.append(Reverted(earlier, self.hidden))
        elif self.before_last_undo[-1:] and self._has_reached(self.before_last_undo[-1], entry):
            self.before_last_undo.pop()
        if entry.hidden != self.hidden:
            self.hidden, self.surroundings = entry.hidden, ""
            self.can_resume, self._transcript = False, None

    def _has_reached(self, goal: Reverted, entry: Reverted) -> bool:
        states = ((t, p, n) for t, files in goal.undone.items() for p, n in files.items())
        return goal.hidden == entry.hidden and all(self.undone[t][p] == n for t, p, n in states)

    def _moved(self, entry: Settled) -> Settled:
        if self._root_then == self.root:
            return entry
        changes = (
            replace(
                c,
                path=self._path_now(c.path),
                old_folder=c.old_folder and self._path_now(c.old_folder),
            )
            for c in entry.changes
        )
        return replace(
            entry,
            changes=tuple(changes),
            made_folders=tuple(map(self._path_now, entry.made_folders)),
            lost_folders=tuple(map(self._path_now, entry.lost_folders)),
        )

    def _path_now(self, path: str) -> str:
        return moved(path, self._root_then, self.root)


def _only_standing(surroundings: str) -> str:
    """The rest of the context went with the summary, so the next message sends it again."""
    known = msgspec.json.decode(surroundings or "{}", type=dict[str, str])
    kept = {label: digest for label, digest in known.items() if label.startswith(STANDING_LABELS)}
    return msgspec.json.encode(kept).decode()
