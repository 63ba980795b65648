"""What all the chats and clients of one workspace share."""

import gc
import os
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from handrail.agent.feed import Feeds
from handrail.agent.journal import Journal
from handrail.agent.route import Measure
from handrail.bridge import registry_folder
from handrail.engine import moves
from handrail.engine.consents import bind_to_folder
from handrail.gate.closing import close_crashed_task
from handrail.gate.containment import Sandboxes
from handrail.host.activity import FileActivity
from handrail.host.baseline.watch import Baseline
from handrail.host.credentials import Credentials
from handrail.host.editors import Editors
from handrail.host.identity import mark_of
from handrail.host.jobs import Jobs
from handrail.host.paths import is_within
from handrail.host.settings import load_settings
from handrail.models.port import Caller, Source, TeamModels
from handrail.protocol.errors import UsageError
from handrail.protocol.methods.permissions import Trust
from handrail.records.ledger import Ledger
from handrail.store.faults import StoreError
from handrail.store.store import Store

if TYPE_CHECKING:
    from handrail.mcp.pool import Pool


class Workspace:
    def __init__(self, root: str, state_folder: str, config_file: str) -> None:
        self.root, self.state_folder, self.config_file = root, state_folder, config_file
        self.data_folder = os.path.dirname(os.path.dirname(state_folder))
        own = (self.data_folder, os.path.dirname(config_file), registry_folder(os.environ))
        self.own_folders = tuple(map(os.path.realpath, own))
        self.store = Store(state_folder)
        self.ledger = Ledger(self.data_folder, os.path.basename(state_folder))
        self.credentials = Credentials(self.data_folder)
        self.activity = FileActivity()
        self.editors = Editors(self.activity)
        self._baselines: dict[str, Baseline] = {}
        self.worktrees: set[str] = set()  # those that have been used since the engine began
        self.mcp_in_use: Pool | None = None
        self.sandboxes = Sandboxes(root, self.own_folders, os.path.join(state_folder, "sandbox"))
        self.jobs = Jobs(self.sandboxes.after_crash)
        self.trust: Trust = "unknown"
        self._mark: str | None = None
        self.feeds = Feeds(self.store)
        self.measures = defaultdict[tuple[str, str | None], Measure](Measure)  # by model and URL
        self.check_root()
        if self.store.chats.newest(1) and not moves.is_remembered(state_folder):
            moves.remember_root(root, state_folder)
        self.close_crashed_tasks()

    @property
    def mcp(self) -> "Pool":
        from handrail.mcp.pool import Pool

        self.mcp_in_use = self.mcp_in_use or Pool(self.state_folder, self.credentials)
        return self.mcp_in_use

    def check_root(self) -> None:
        """The engine can outlive its folder, so each new client and task asks."""
        if (mark := mark_of(self.root)) != self._mark:
            bind_to_folder(self.store, self.root)
            self._mark = mark
            self.read_trust()

    def read_trust(self) -> None:
        self.trust = msgspec.convert(self.store.facts().get("trust", "unknown"), Trust)

    def set_trust(self, trust: Trust) -> None:
        self.store.put_facts({"trust": trust})
        self.trust = trust
        if trust == "revoked" and self.mcp_in_use:
            self.mcp_in_use.stop_all()

    def journal(self, chat: str) -> Journal:
        """For a chat in which no task is running."""
        journal = Journal(self.feeds, chat, self.root)
        if journal.task_is_open:
            close_crashed_task(journal)
        return journal

    def baselines(self, folders: Sequence[str]) -> list[Baseline]:
        outermost = [f for f in folders if not any(f != o and is_within(f, o) for o in folders)]
        for folder in set(outermost) - self._baselines.keys():
            root = self.root_of(folder) or folder
            self._baselines[folder] = Baseline(folder, root, self.state_folder, self.own_folders)
        return [self._baselines[folder] for folder in outermost]

    def root_of(self, folder: str) -> str | None:
        """The checkout or the worktree that holds it, if it is part of this workspace."""
        return next((top for top in (*self.worktrees, self.root) if is_within(folder, top)), None)

    def worktree_of(self, chat: str | None) -> str | None:
        if path := self.feeds.of(chat).state.worktree if chat else None:
            self.worktrees.add(path)
        return path

    def forget_worktree(self, path: str) -> None:
        self._baselines = {f: b for f, b in self._baselines.items() if not is_within(f, path)}
        self.worktrees.discard(path)

    def forget_baselines(self) -> None:
        self._baselines.clear()
        gc.collect()  # ended tasks refer to them from cycles, which keeps their copies open

    def chat_or_latest(self, chat: str | None) -> str:
        chat = chat or next((summary.id for summary in self.store.chats.newest(1)), None)
        if chat is None:
            raise UsageError(
                "This workspace has no chats yet. If it was moved, see `handrail chats`."
            )
        self.require_chat(chat)
        return chat

    def require_chat(self, chat: str) -> None:
        if not self.store.chats.has(chat):
            raise UsageError(f"There is no chat {chat} here. `handrail chats` lists them.")

    def close_crashed_tasks(self) -> None:
        for chat in self.store.chats.unfinished():
            with suppress(StoreError):  # a damaged chat must not keep the others closed
                self.journal(chat)

    def caller(self, env: Mapping[str, str]) -> Caller:
        """Settings are read afresh each time, so a change needs no restart."""
        cache = os.path.join(self.data_folder, "cache")
        settings = load_settings(self.config_file)
        team = partial(self._team_models, time.time()) if settings.team.url else None
        sources: dict[str, Callable[[Caller], Source]] = {}
        sources["vscode"] = partial(self._window_models, env)
        sources["browser"] = self._browser_models
        return Caller(env, settings, self.credentials.get, cache, team=team, sources=sources)

    def _window_models(self, env: Mapping[str, str], caller: Caller) -> Source:
        from handrail.engine.lm.source import WindowModels

        return WindowModels(self.editors, env, caller)

    def _browser_models(self, caller: Caller) -> Source:
        from handrail.connector.source import BrowserModels

        return BrowserModels(self.data_folder, caller)

    def _team_models(self, began: float, caller: Caller) -> TeamModels:
        from handrail.team.models import GatewayModels

        return GatewayModels(caller, self.store, began)
