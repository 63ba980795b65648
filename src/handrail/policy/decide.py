"""Whether an effect may happen."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Collection
from fnmatch import fnmatchcase
from typing import Literal, assert_never

from msgspec import Struct
from msgspec.structs import replace

from handrail.policy import commands
from handrail.policy.power import grants_power
from handrail.policy.privacy import Privacy
from handrail.protocol.effects import (
    MAX_PATH_CHARACTERS,
    Effect,
    Place,
    ReadPath,
    RunCommand,
    UseChat,
    UseJob,
    UseService,
    WriteFile,
    WriteFiles,
)
from handrail.protocol.errors import HandrailError
from handrail.protocol.methods.base import Access
from handrail.protocol.settings import CommandSettings, ToolSettings

POSIX = sys.platform != "win32"


class Rules(Struct, frozen=True):
    access: Access
    is_trusted: bool
    other_roots: Collection[str]  # folders of the task that a grant of full access is not for
    commands: CommandSettings
    privacy: Privacy
    locate: Callable[[str], Place]
    tools: ToolSettings = ToolSettings()
    awaits_merge: Callable[[str], bool] = lambda _: False  # the checkout, for a worktree's task
    # It has the last word, and can only make a decision stricter.
    fence: Callable[[Effect, "Decision"], "Decision"] = lambda _, decision: decision


class Decision(Struct, frozen=True):
    verdict: Literal["allow", "ask", "deny"]
    basis: str  # the mode or rule behind it, for the record
    reason: str = ""
    confined: bool = False  # it runs in the sandbox
    names: tuple[str, ...] = ()  # to be accepted once each, where the sandbox is not whole
    rule: str | None = None  # what "always allow" would save
    is_granted: bool = False  # by full access, which nothing may turn into a question


_READS = Decision("allow", "reading inside the task's folders")
_OWN_WORK = Decision("allow", "it concerns only this chat and its jobs")
_FULL = Decision("allow", "full access")
_STRICTNESS = ("allow", "ask", "deny")
_LEAVES_SANDBOX = "It would run outside the sandbox."
_IN_THE_EDITOR = "This code is not sandboxed: it can do all that you and your extensions can."


def decide(effect: Effect, rules: Rules) -> Decision:
    return rules.fence(effect, _by_the_rules(effect, rules))


def _by_the_rules(effect: Effect, rules: Rules) -> Decision:
    match effect:
        case ReadPath(place):
            otherwise = _READS if place.folder else _FULL
            return _off_limits(place, rules) or _outside(place, rules) or otherwise
        case WriteFile(place):
            return _no_changes(place, rules) or _off_limits(place, rules) or _edit(place, rules)
        case WriteFiles(writes):
            decisions = (_by_the_rules(write, rules) for write in writes)
            return max(decisions, key=lambda d: (_STRICTNESS.index(d.verdict), bool(d.reason)))
        case RunCommand(cwd=cwd):
            return _no_changes(cwd, rules) or _command(effect, rules)
        case UseService():
            return _service(effect, rules)
        case UseJob() | UseChat():
            return _OWN_WORK
        case _:
            assert_never(effect)


def given_sandbox(decision: Decision, gaps: str | None, accepted: Collection[str]) -> Decision:
    """`gaps` says what this machine's sandbox does not enforce, if anything."""
    if gaps is None or all(name in accepted for name in decision.names):
        return decision
    reason = f"{gaps}\nIf you approve, this runs unasked from now on: {', '.join(decision.names)}"
    basis = "the sandbox is not whole, and the command is new here"
    return Decision("ask", basis, reason, confined=True, names=decision.names)


def forbidding(name: str, tools: ToolSettings) -> str | None:
    names = {name, re.sub(r":\d+$", "", name)}  # a host that is forbidden is so at every port
    return next((rule for rule in tools.deny if any(fnmatchcase(n, rule) for n in names)), None)


def _access_at(place: Place, rules: Rules) -> Access:
    return "ask" if rules.access == "full" and place.folder in rules.other_roots else rules.access


def _no_changes(place: Place, rules: Rules) -> Decision | None:
    if rules.access == "read-only":
        return Decision(
            "deny", "read-only access", "This task is read-only: it cannot edit or run anything."
        )
    if rules.awaits_merge(place.path):
        return Decision(
            "deny",
            "a task in a worktree leaves the checkout alone",
            "That is the user's checkout. You work in a copy of it: give a relative path.",
        )
    if not rules.is_trusted and _access_at(place, rules) != "full":
        return Decision(
            "deny",
            "the workspace is not trusted",
            "This workspace is not trusted, so nothing can be edited or run. The user can trust "
            "it (in the editor, or with `handrail trust grant`), or give a task full access.",
        )
    return None


def _off_limits(place: Place, rules: Rules) -> Decision | None:
    for path in {place.path, place.named}:
        if objection := rules.privacy.objection(path):
            return Decision(
                "deny", f"the path {objection.partition('.')[0]}", f"{place.shown} {objection}"
            )
    return None


def _outside(place: Place, rules: Rules) -> Decision | None:
    if place.folder is None and rules.access != "full":
        return Decision(
            "ask",
            "outside the task's folders",
            f"{place.path} is outside the folders of this task.",
        )
    return None


def _edit(place: Place, rules: Rules) -> Decision:
    access = _access_at(place, rules)
    if access == "full":
        return _FULL
    if place.folder is None:
        return _outside(place, rules) or _FULL
    # Its folder's own name counts too: a task can be started inside `.vscode`.
    start = len(os.path.dirname(place.folder))
    if any(grants_power(path[start:].replace(os.sep, "/")) for path in (place.path, place.named)):
        return Decision(
            "ask",
            "the file can make programs run",
            "This file can make programs run, or change what they may do.",
        )
    return Decision("allow" if access == "auto" else "ask", f"{access} access")


def _service(effect: UseService, rules: Rules) -> Decision:
    name = f"{effect.kind} {effect.target}"
    if rule := forbidding(name, rules.tools):
        return _forbidden(rule)
    if effect.changes and (denial := _no_changes(rules.locate("."), rules)):
        return denial
    if rules.access == "full":
        return _FULL
    if effect.kind == "editor":
        return Decision("ask", "code in the editor always asks", _IN_THE_EDITOR)
    if rules.access == "auto" and effect.is_local:
        return Decision("allow", "auto access, on this machine")
    if not rules.is_trusted:
        return Decision("ask", "the workspace is not trusted")
    if rule := next((rule for rule in rules.tools.allow if fnmatchcase(name, rule)), None):
        return Decision("allow", f"allow rule `{rule}`")
    offer = name if set(name).isdisjoint("*?[") else None
    return Decision("ask", f"{rules.access} access, and no rule allows it", rule=offer)


def _forbidden(rule: str) -> Decision:
    return Decision("deny", f"deny rule `{rule}`", f"The user's rules forbid `{rule}`.")


def _command(effect: RunCommand, rules: Rules) -> Decision:
    access = _access_at(effect.cwd, rules)
    if denial := commands.denied_by(effect.command, rules.commands.deny, POSIX):
        if denial.certain:
            return _forbidden(denial.rule)
        basis = f"deny rule `{denial.rule}` may apply"
        doubt = f"`{denial.part}` could run `{denial.rule}`, which the user's rules forbid."
        if access == "full":
            return Decision("deny", basis, f"{doubt} Write the command out plainly.")
        return Decision("ask", basis, doubt)
    if access == "full":
        return replace(_FULL, is_granted=True)
    decision = _outside(effect.cwd, rules) or _unasked(effect, access, rules)
    if effect.leaves_sandbox and decision.confined:
        return Decision("ask", "it would leave the sandbox", _LEAVES_SANDBOX)
    if decision.verdict == "ask":
        notes = [decision.reason, _LEAVES_SANDBOX * effect.leaves_sandbox]
        notes += (f"It uses the workspace's own {program}" for program in effect.stand_ins)
        return replace(decision, reason="\n".join(filter(None, notes)))
    return decision


def _unasked(effect: RunCommand, access: Access, rules: Rules) -> Decision:
    def is_fine(path: str) -> bool:
        try:
            place = rules.locate(os.path.join(effect.cwd.path, os.path.expanduser(path)))
        except HandrailError:
            return len(path) > MAX_PATH_CHARACTERS  # then it is some other text
        is_reachable = place.folder is not None or place.path == os.devnull
        return is_reachable and not _off_limits(place, rules)

    words = effect.words
    if words and words[0] == "git" and commands.is_harmless_git(words):
        return Decision("allow", "git that changes nothing", confined=True)
    part, unmatched = None, f"{access} access, and no rule allows it"
    if access == "auto" and not effect.leaves_sandbox:
        part = commands.unrecognised_part(effect.command, is_fine, POSIX)
        if part is None:
            names = tuple(commands.command_names(effect.command, POSIX))
            return Decision(
                "allow", "auto access, a recognised command", confined=True, names=names
            )
    if not words:
        part = part or commands.part_needing_approval(effect.command, rules.commands.allow, POSIX)
        is_whole = part.strip() == effect.command.strip()
        return Decision("ask", unmatched, "" if is_whole else f"This part needs approval: {part}")
    rule = commands.allowed_by(words, rules.commands.allow)
    offer = rule or commands.rule_for(words)
    spelled_out = shlex.split(offer or "", posix=POSIX)
    # A rule for `cat` is not one for any file on the machine.
    for word in words[1:]:
        if word not in spelled_out and not all(map(is_fine, word.split("=", 1))):
            return Decision(
                "ask",
                "an argument is excluded, or outside the task's folders",
                f"{word} is excluded, or outside the folders of this task.",
            )
    if not rule:
        return Decision("ask", unmatched, rule=offer)
    # `grep -r .` names no excluded file, and only the sandbox keeps it from them.
    stays_inside = all(map(is_fine, words[1:]))
    return Decision(
        "allow", f"allow rule `{rule}`", confined=stays_inside and commands.only_reads(words)
    )
