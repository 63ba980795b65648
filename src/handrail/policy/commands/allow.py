"""The user's allow rules: what one covers, and which one to offer."""

import shlex
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from handrail.policy.commands.deny import rule_words
from handrail.policy.commands.git import discard_of, is_harmless_git
from handrail.policy.commands.options import is_option, program_name
from handrail.policy.commands.parts import Command
from handrail.policy.commands.reach import parts_of_line, unwrapped
from handrail.policy.commands.recognise import launched, name_of
from handrail.policy.commands.risks import risks
from handrail.policy.commands.words import literal, literal_texts, names
from handrail.policy.commands.wrappers import SHELLS, is_wrapper

_INTERPRETERS = SHELLS | names(
    "python py pypy node ruby perl php lua java julia rscript tsx ts-node osascript"
)
# Even the exact command is a prefix, and with these a further argument is a further victim.
_NEVER_OFFERED = names(
    """awk chgrp chmod chown cp curl dd del gawk gdb install kill killall ln mv nc pkill rd
    remove-item ri rm rmdir rsync scp shred ssh tee tmux truncate unlink vi vim wget"""
)
_HAVE_SUBCOMMANDS = names(
    """apt apt-get brew bun bundle cargo composer conda deno docker dotnet gem gh git go hatch helm
    kubectl mix npm pdm pip pipenv pnpm podman poetry rails ruff swift terraform uv yarn"""
)
_SECOND_LEVEL = names("compose container image mod pip remote stash submodule task worktree")
_RUN_A_PROGRAM = names("dlx eval exec explore run run-script tool workspace workspaces x")
_RUN_THE_PROJECT = names("bun cargo composer deno dotnet go npm pnpm yarn")
_MAX_PARTS_SHOWN = 8
_MAX_RULE_CHARACTERS = 1000


def allowed_by(words: Sequence[str], allow: Sequence[str]) -> str | None:
    # It runs any code in the user's window, for which the editor tool has to ask each time.
    if any(b == "editor" and program_name(a) == "handrail" for a, b in pairwise(words)):
        return None
    for rule in allow:
        prefix = rule_words(rule)
        if prefix and list(words[: len(prefix)]) == prefix and _risks(words) <= _risks(prefix):
            return rule
    return None


def _risks(words: Sequence[str]) -> Counter[str]:
    """Those of wrapped commands too, so that `timeout 9 find` covers no more than `find`."""
    found: Counter[str] = Counter()
    for part in unwrapped([Command("", literal(words))]):
        if isinstance(part, Command):
            found.update(risks([word.text for word in part.words if not word.computed] or [""]))
    return found


def rule_for(words: Sequence[str]) -> str | None:
    if not words or not "".join(words).isprintable():
        return None
    start = launched(words)
    length = _prefix_length(words[start:])
    if length is None:
        return None
    for prefix in (words[: start + length], words):
        rule = shlex.join(prefix)
        if len(rule) <= _MAX_RULE_CHARACTERS and allowed_by(words, [rule]):
            return rule
    return None


def _prefix_length(tool: Sequence[str]) -> int | None:
    name, arguments = program_name(tool[0]), tool[1:]
    if name in _NEVER_OFFERED or discard_of(literal(tool)):
        return None
    if labels := set(risks(tool)):
        is_open_ended = tool[-1] in labels or is_option(tool[-1]) or name in _INTERPRETERS
        return None if is_open_ended or _runs_another(tool) else len(tool)
    if name in _INTERPRETERS:
        if name_of(tool) and is_option(tool[1]):
            return 2
        has_script = bool(arguments) and not arguments[0].startswith(("-", "+", "/dev/"))
        return 2 if has_script else None
    if name in _HAVE_SUBCOMMANDS:
        return _subcommand_length(name, arguments)
    if name == "find":
        return 1
    if is_wrapper(name) or name == "coverage":
        return None
    key = name_of(tool)
    return 1 if key == name and name not in ("make", "gmake", "ninja") else len(tool)


def _runs_another(tool: Sequence[str]) -> bool:
    return len(list(unwrapped([Command("", literal(tool))]))) > 1


def _subcommand_length(name: str, arguments: Sequence[str]) -> int | None:
    operands = 0
    while operands < min(len(arguments), 3) and not is_option(arguments[operands]):
        operands += 1
    if not operands:
        return None
    if arguments[0] in ("run", "run-script") and name in _RUN_THE_PROJECT:
        return 3 if operands > 1 else 2 if name in ("cargo", "dotnet") else None
    if name in ("pnpm", "yarn") and arguments[0] in _INTERPRETERS | _NEVER_OFFERED | {"env"}:
        return None  # they start a program for which they have no script
    if _RUN_A_PROGRAM & set(arguments[: min(operands, 2)]):
        return None
    if arguments[0] in _SECOND_LEVEL or name == "gh":
        return 3 if operands > 1 else 2 if name == "git" else None
    return 2


def part_needing_approval(line: str, allow: Sequence[str], posix: bool) -> str:
    needing: dict[str, None] = {}
    for part in parts_of_line(line, posix):
        if isinstance(part, Command) and _needs_no_approval(part, allow):
            continue
        if not any(part.source in outer for outer in needing):
            needing[part.source] = None
        if len(needing) > _MAX_PARTS_SHOWN or part.source == line:
            return line
    return "\n".join(needing) or line


def _needs_no_approval(command: Command, allow: Sequence[str]) -> bool:
    words = literal_texts(command.words)
    if words is None or command.variables:
        return False
    return words[:1] in ([], ["cd"]) or is_harmless_git(words) or bool(allowed_by(words, allow))
