"""Everything that a line may run, through any depth of wrappers."""

import re
from collections import deque
from collections.abc import Iterator

from handrail.policy.commands.options import program_name
from handrail.policy.commands.parts import Arithmetic, Command, Part, Unseen
from handrail.policy.commands.plain import RESERVED_WORDS, plain_command
from handrail.policy.commands.words import ANYTHING, MAX_CHARACTERS, Word, literal
from handrail.policy.commands.wrappers import inner_commands

# In characters and words handed on by wrappers, which can multiply the readings of a line.
_BUDGET = 2 * MAX_CHARACTERS
_COST_OF_A_COMMAND = 100

# Variables whose values bash or git run, or that give names another meaning.
_CODE_VARIABLE = (
    r"(?:BASH_(?:ENV|FUNC_[^=]*+|ALIASES|CMDS)|PS4|GIT_CONFIG_(?:PARAMETERS|KEY_\d+))(?:\+?=|\[)"
)
_COMMAND_VARIABLE = r"(?:\w+_)?(?:EDITOR|VISUAL|PAGER|ASKPASS|SSH_COMMAND|EXTERNAL_DIFF)"
# Builtins that evaluate an argument like arithmetic, by what in their arguments shows it.
_EVALUATING = {
    "let": r"",
    **dict.fromkeys(("printf", "test", "["), r"-v"),
    **dict.fromkeys(("declare", "typeset", "local", "readonly", "export"), r"-\w*[ainA]|\w+\["),
    **dict.fromkeys(("read", "unset"), r"\w+\["),
}
# The ways in which a line can put a substitution into a variable.
_SUSPECT_TEXT = r"""\$['"\\]*+\((?!\()|`|\$'|\b(?:read|mapfile|readarray)\b"""


def parts_of_line(line: str, posix: bool = True) -> list[Part]:
    if plain := plain_command(line, posix):
        command = Command(line.strip(), literal(plain.words), after="&&")
        if plain.cd is None:
            return [command]
        if not posix:
            return [Command(line.strip(), literal(("cd", plain.cd))), command]
    if not posix:
        return [Unseen(line)]
    from handrail.policy.commands.syntax import parts_of  # tree-sitter is slow to import

    return parts_of(line)


def everything_run(line: str, posix: bool = True) -> Iterator[Command | Unseen]:
    parts = parts_of_line(line, posix)
    if not posix and isinstance(parts[0], Unseen):
        parts += _guessed_commands(line[:MAX_CHARACTERS])
    is_suspect = bool(re.search(_SUSPECT_TEXT, line))
    for part in unwrapped(parts):
        if isinstance(part, Command | Unseen):
            yield part
        if is_suspect and _evaluates_text(part):
            yield Unseen(part.source)


def _evaluates_text(part: Part) -> bool:
    if not isinstance(part, Command):
        return isinstance(part, Arithmetic)
    sign = _EVALUATING.get(part.words[0].text)
    return sign is not None and any(re.match(sign, word.text) for word in part.words[1:])


def unwrapped(parts: list[Part]) -> Iterator[Part]:
    """The parts, and those of whatever they run in turn."""
    pending, budget = deque(parts), _BUDGET
    while pending:
        part = pending.popleft()
        if not isinstance(part, Command):
            yield part
            continue
        if part.words:
            yield part
        for inner in _run_by(part):
            size = len(inner.text) if isinstance(inner, Word) else len(inner)
            budget -= size + _COST_OF_A_COMMAND
            if budget < 0 or (isinstance(inner, Word) and inner.computed):
                yield Unseen(part.source)
            elif isinstance(inner, Word):
                pending += parts_of_line(inner.text)
            else:
                pending.append(Command(part.source, inner, stdin=part.stdin))
            if budget < 0:
                break


def _run_by(command: Command) -> Iterator[list[Word] | Word]:
    settings = [f"{name}=" for name, _ in command.variables] + [word.text for word in command.words]
    if any(re.match(_CODE_VARIABLE, setting) for setting in settings):
        yield ANYTHING
    for name, value in command.variables:
        if re.fullmatch(_COMMAND_VARIABLE, name):
            yield value
    if not command.words:
        return
    program = command.words[0]
    if program.computed and "/" in program.end and not program.several:  # "$HOME/bin/tool"
        yield [Word(program.end), *command.words[1:]]
    elif program.computed:
        yield program
    else:
        if program_name(program.text) in RESERVED_WORDS:  # the grammar missed a construct
            yield ANYTHING
        yield from inner_commands(command.words, command.stdin)


def _guessed_commands(line: str) -> list[Part]:
    """A rough reading of PowerShell: enough to refuse a line, never enough to pass one."""
    commands: list[Part] = []
    for statement in re.findall(r"""(?>'[^']*+'|"[^"]*+"|[^;|&(){}\n'"])++""", line):
        words = re.findall(r"""'[^']*+'|"[^"]*+"|[^\s'"]++""", statement)
        commands.append(Command(statement.strip(), literal(word.strip("'\"") for word in words)))
    return commands
