"""The user's rules as they stand, and the workspace's trust."""

from collections.abc import MutableMapping, Sequence
from typing import Any

from handrail.engine.workspace import Workspace
from handrail.host.paths import locate
from handrail.host.settings import LiveSettings, load_settings, save_settings
from handrail.policy.decide import Rules
from handrail.policy.privacy import Privacy
from handrail.protocol.effects import Effect, UseService
from handrail.protocol.errors import UsageError
from handrail.protocol.methods.base import Access
from handrail.protocol.methods.tasks import StartTask

_ACCEPTED = "accepted command: "


class TaskRulebook:
    """A change to the rules or to trust counts from the next effect on."""

    def __init__(
        self,
        workspace: Workspace,
        request: StartTask,
        access: Access,
        folders: Sequence[str],
        privacy: Privacy,
    ) -> None:
        if access == "full" and request.confirmed_root != workspace.root:
            raise UsageError(f"Full access needs the user's confirmation for {workspace.root}.")
        self._workspace, self._request, self._access = workspace, request, access
        self._folders, self._privacy = folders, privacy
        self._other_roots = [folder for folder in folders if not workspace.root_of(folder)]
        self._is_in_worktree = workspace.root_of(folders[0]) in workspace.worktrees
        self._settings = LiveSettings(workspace.config_file)
        if request.trusted and workspace.trust == "unknown":
            workspace.set_trust("granted")

    def current(self) -> Rules:
        workspace, settings = self._workspace, self._settings.current()
        return Rules(
            self._access,
            self._request.trusted and workspace.trust == "granted",
            self._other_roots,
            settings.commands,
            self._privacy,
            lambda path: locate(path, self._folders),
            settings.tools,
            lambda path: self._is_in_worktree and workspace.root_of(path) == workspace.root,
        )

    def add_rule(self, effect: Effect, rule: str) -> None:
        table = "tools" if isinstance(effect, UseService) else "commands"

        def add(settings: MutableMapping[str, Any]) -> None:
            settings.setdefault(table, {})
            settings[table].setdefault("allow", [])
            settings[table]["allow"].append(rule)

        save_settings(self._workspace.config_file, add)

    def accepted_commands(self) -> set[str]:
        return accepted_commands(self._workspace)

    def accept_commands(self, names: tuple[str, ...]) -> None:
        self._workspace.store.put_facts({_ACCEPTED + name: "yes" for name in names})


def accepted_commands(workspace: Workspace) -> set[str]:
    names = workspace.store.facts()
    return {name.removeprefix(_ACCEPTED) for name in names if name.startswith(_ACCEPTED)}


def remove_rule(workspace: Workspace, kind: str, rule: str) -> None:
    if kind == "accepted" and rule in accepted_commands(workspace):
        workspace.store.put_facts({_ACCEPTED + rule: None})
        return
    saved = load_settings(workspace.config_file)
    tables = [t for t in ("commands", "tools") if rule in getattr(getattr(saved, t), kind, ())]
    if not tables:
        raise UsageError(f"There is no {kind} rule `{rule}`. `handrail rules` lists them.")

    def remove(settings: MutableMapping[str, Any]) -> None:
        for table in tables:
            while rule in settings[table][kind]:
                settings[table][kind].remove(rule)

    save_settings(workspace.config_file, remove)
