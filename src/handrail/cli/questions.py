"""Plain questions on a terminal."""

import sys
from getpass import getpass

from handrail.cli.text import count, one_line, say
from handrail.protocol.errors import UsageError

_MOST_LISTED = 20


def ask(question: str, secret: bool = False) -> str:
    try:
        return (getpass if secret else input)(f"{question}: ").strip()
    except (EOFError, KeyboardInterrupt):
        say()
        raise KeyboardInterrupt from None


def confirm(question: str) -> bool:
    return ask(f"{question} [y/N]").lower() in ("y", "yes")


def read_key() -> str:
    """From standard input, or at a hidden prompt if that is a terminal."""
    from handrail.host.text import decode, displayable

    if sys.stdin.isatty():
        key = ask("Key (hidden)", secret=True)
    else:
        key = displayable(decode(sys.stdin.buffer.read()).text).strip()
    if len(key.split()) != 1:
        raise UsageError("Standard input must hold the key and nothing else. Nothing was saved.")
    return key


def choose(what: str, choices: list[str]) -> str:
    """By number or by name; other text narrows the list. Enter takes the first."""
    matching = choices
    while True:
        shown = {str(number): name for number, name in enumerate(matching[:_MOST_LISTED], 1)}
        for number, name in shown.items():
            say(f"{number:>3}  {one_line(name)}")
        if hidden := len(matching) - len(shown):
            say(f"     and {count(hidden, 'other')}; type part of a name to search")
        answer = ask(f"{what} [1]") or "1"
        if answer in shown or answer in choices:
            return shown.get(answer, answer)
        matching = [name for name in choices if answer.lower() in name.lower()]
        if not matching:
            say("Nothing matches that. Type a number from the list, or part of a name.")
            matching = choices
