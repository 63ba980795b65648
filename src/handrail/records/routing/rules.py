"""The routing tables of `config.toml` that hold for one workspace."""

import json
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from handrail.host.paths import is_within
from handrail.models.providers import NAMEABLE
from handrail.protocol.errors import UsageError
from handrail.protocol.settings import Restriction, Role, RoleRule, RoutingRules, Settings

ROLES: tuple[Role, ...] = get_args(Role)


class Table(NamedTuple):
    folder: str | None  # as the user wrote it
    rules: RoutingRules

    def name(self, role: Role | None = None) -> str:
        return table_name(self.folder, role)

    def of(self, role: Role) -> RoleRule:
        rule: RoleRule = getattr(self.rules, role)
        return rule


class Rules:
    """The nearest table names the models. Restrictions add up, so none can lift another."""

    def __init__(self, settings: Settings, root: str, folders: Sequence[str] = ()) -> None:
        routing = settings.routing
        self.stored = [Table(None, routing), *(Table(*pair) for pair in routing.workspaces.items())]
        for table in self.stored:
            _check(table, settings)
        placed = [(real_folder(t.folder), t) for t in self.stored if t.folder is not None]
        placed.sort(key=lambda pair: -len(pair[0]))
        self.naming = [*(t for top, t in placed if is_within(root, top)), self.stored[0]]
        # A task can read a restricted folder that lies inside one of its own, too.
        self.restricting = [self.stored[0]] + [
            table
            for top, table in placed
            if any(is_within(own, top) or is_within(top, own) for own in (root, *folders))
        ]

    def model(self, role: Role) -> Iterator[tuple[str, str]]:
        """With where each is named, nearest first."""
        for table in self.naming:
            if name := table.of(role).model:
                yield name, f"model in {table.name(role)}"

    def fallbacks(self, role: Role) -> list[tuple[str, str]] | None:
        for table in self.naming:
            if (names := table.of(role).fallbacks) is not None:
                return [(name, f"fallbacks in {table.name(role)}") for name in names]
        return None

    def restrictions(self, role: Role) -> Iterator[tuple[str, Restriction]]:
        for table in self.restricting:
            yield table.name(), table.rules
            yield table.name(role), table.of(role)

    def objection(self, role: Role, provider: str, is_local: bool) -> str | None:
        for where, restriction in self.restrictions(role):
            if restriction.local_only and not is_local:
                return f"it does not run on this machine, and {where} has local_only"
            if restriction.providers is not None and provider not in restriction.providers:
                return f"{provider} is not among the providers in {where}"
        return None


def table_name(folder: str | None, role: Role | None) -> str:
    place = ["workspaces", json.dumps(folder, ensure_ascii=False)] if folder is not None else []
    return f"[{'.'.join(['routing', *place, *([role] if role else [])])}]"


def real_folder(folder: str) -> str:
    return os.path.realpath(os.path.expanduser(folder))


def _check(table: Table, settings: Settings) -> None:
    """A misspelt restriction would protect nothing, so every table is checked in every task."""
    folder = table.folder
    if folder is not None and ("\0" in folder or not os.path.isabs(os.path.expanduser(folder))):
        raise UsageError(f"In config.toml, {table.name()} needs the folder's absolute path.")
    for role in (None, *ROLES):
        rule, where = table.of(role) if role else table.rules, table.name(role)
        for provider in rule.providers or ():
            if provider not in NAMEABLE:
                raise UsageError(
                    f"In config.toml, {where} allows {provider!r}, which is no provider. "
                    f"Use some of: {', '.join(NAMEABLE)}."
                )
        if isinstance(rule, RoleRule):
            for name in (*([] if rule.model is None else [rule.model]), *(rule.fallbacks or ())):
                if not is_nameable(name, settings):
                    raise UsageError(
                        f"In config.toml, {where} names {name!r}. Write PROVIDER:NAME, with one "
                        f"of {', '.join(NAMEABLE)}; or name a profile that has a model."
                    )


def is_nameable(name: str, settings: Settings) -> bool:
    model = settings.profiles[name].model if name in settings.profiles else name
    provider, _, rest = (model or "").partition(":")
    return provider in NAMEABLE and bool(rest.strip())
