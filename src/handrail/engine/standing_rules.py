"""Every rule that bears on this workspace, as it is stored and as it takes effect."""

import asyncio
from collections.abc import Iterator
from typing import NamedTuple

from handrail.context.scope import Scope
from handrail.engine import secrecy
from handrail.engine.connection import Connection
from handrail.engine.handlers.permissions import sandbox_of
from handrail.engine.rulebook import accepted_commands
from handrail.engine.scopes import scope_for
from handrail.engine.service import Service
from handrail.engine.workspace import Workspace
from handrail.gate.hooks import consent
from handrail.library.hook_files import each_hook, find_hook_files
from handrail.policy import commands
from handrail.policy.decide import POSIX, forbidding
from handrail.protocol.settings import HookSettings, Settings

_tests: set[object] = set()  # the loop itself keeps no task alive
_PATIENCE_SECONDS = 0.02
_USERS = "config.toml"
_UNTRUSTED = "no effect: the workspace is not trusted"
_MODES = {
    "read-only": "changes nothing",
    "ask": "asks before edits and commands",
    "auto": "edits and runs checks in a sandbox, asks for the rest",
    "full": "never asks; deny rules and exclusions still hold",
}
_TRUST = {
    "granted": "tasks may edit and run, as their mode allows",
    "unknown": "granted by the first task from a terminal or a trusted window",
    "revoked": "nothing is edited or run without full access",
}
_CONSENT = {
    "allowed": "runs, except in read-only access",
    "declined": "does not run: you declined it",
    "unasked": "does not run until you allow it",
}


class Rule(NamedTuple):
    kind: str
    source: str
    stored: str
    effective: str


async def standing_rules(engine: Service, client: Connection) -> list[Rule]:
    workspace, caller = engine.workspace, engine.workspace.caller(client.env)
    scope, settings = scope_for(workspace, [workspace.root], caller, True), caller.settings
    sandbox = await _sandbox(engine, client)
    rules = [
        Rule("trust", "workspace", workspace.trust, _TRUST[workspace.trust]),
        *_modes(engine, settings, scope.is_trusted),
        Rule(
            "sandbox",
            _USERS if settings.sandbox else "default",
            settings.sandbox or "the strongest here",
            sandbox,
        ),
        *_commands_and_tools(settings, scope.is_trusted),
        *(
            Rule(
                "accepted",
                "workspace",
                name,
                "runs unasked in auto without a whole sandbox" if scope.is_trusted else _UNTRUSTED,
            )
            for name in sorted(accepted_commands(workspace))
        ),
        *_hooks(workspace, settings, scope),
        *_exclusions(workspace, settings),
    ]
    return [Rule(*map(scope.mask, rule)) for rule in rules]


async def _sandbox(engine: Service, client: Connection) -> str:
    """An engine tests it once, by running a command. The page does not wait for that."""
    _tests.add(test := asyncio.create_task(sandbox_of(engine, client)))
    test.add_done_callback(_tests.discard)
    await asyncio.wait([test], timeout=_PATIENCE_SECONDS)
    if not test.done():
        return "being tested: read this page again"
    report = test.result()
    gaps = "".join(f" {gap}" for gap in report.not_enforced if report.strength != "full")
    return f"{report.mechanism}, containment: {report.strength}.{gaps}"


def _modes(engine: Service, settings: Settings, is_trusted: bool) -> Iterator[Rule]:
    modes = {"default": "ask"}
    modes |= {f"profile {name}": p.access for name, p in settings.profiles.items() if p.access}
    for chat in engine.tasks.running:
        if task := engine.workspace.store.tasks.latest(chat):
            modes[f"task in {chat}"] = task.terms.access
    for source, mode in modes.items():
        is_curbed = not is_trusted and mode in ("ask", "auto")
        effective = "changes nothing: the workspace is not trusted" if is_curbed else _MODES[mode]
        yield Rule("mode", source, mode, effective)


def _commands_and_tools(settings: Settings, is_trusted: bool) -> Iterator[Rule]:
    def allowance(denial: str | None) -> str:
        if denial:
            return f"overruled by the deny rule `{denial}`"
        return "allowed unasked in ask and auto" if is_trusted else _UNTRUSTED

    for rule in settings.commands.allow:
        denial = commands.denied_by(rule, settings.commands.deny, POSIX)
        yield Rule(
            "allow command",
            _USERS,
            rule,
            allowance(denial.rule if denial and denial.certain else None),
        )
    for rule in settings.commands.deny:
        yield Rule("deny command", _USERS, rule, "denied in every mode")
    for rule in settings.tools.allow:
        yield Rule("allow tool", _USERS, rule, allowance(forbidding(rule, settings.tools)))
    for rule in settings.tools.deny:
        yield Rule("deny tool", _USERS, rule, "denied in every mode")


def _hooks(workspace: Workspace, settings: Settings, scope: Scope) -> Iterator[Rule]:
    def listed(hooks: HookSettings, source: str, answer: str) -> Iterator[Rule]:
        for moment, hook in each_hook(hooks):
            stored = f"{' '.join([moment, *hook.tools, *hook.files])}: {hook.command}"
            yield Rule("hook", source, stored, _hook_runs(moment, source, answer, scope.is_trusted))

    yield from listed(settings.hooks, _USERS, "allowed")
    files, broken = find_hook_files(scope.shelves)
    for file in files:
        state = consent.state_of(file, file.digest(), workspace.store)
        yield from listed(file.hooks, file.source, state)
    for each in broken:
        yield Rule("hook", each.source, "unreadable", f"does not run: {each.reason}")


def _hook_runs(moment: str, source: str, answer: str, is_trusted: bool) -> str:
    if source == _USERS and moment == "before":
        return "runs in every mode"
    return _CONSENT[answer] if is_trusted else _UNTRUSTED


def _exclusions(workspace: Workspace, settings: Settings) -> Iterator[Rule]:
    hidden = "kept from the model"
    for pattern in settings.exclude:
        lifts = f"let through, unless {secrecy.IGNORE_FILE} excludes it"
        yield Rule("exclude", _USERS, pattern, lifts if pattern.startswith("!") else hidden)
    for pattern in secrecy.ignore_file_text(workspace.root).splitlines():
        if pattern.strip() and not pattern.startswith("#"):
            lifts = "lifts only this file's own patterns"
            yield Rule(
                "exclude", secrecy.IGNORE_FILE, pattern, lifts if pattern[0] == "!" else hidden
            )
    yield Rule("exclude", "default", "usual files of secrets", f"{hidden}; listed below")
