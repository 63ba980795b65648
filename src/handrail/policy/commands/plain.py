"""Recognises a command that is only a program and its arguments, and so needs no shell."""

import re

from msgspec import Struct

from handrail.policy.commands.words import MAX_CHARACTERS, names, read_word

_BASH_WORD = (
    r"""(?>[\w@%+=:,./-]|(?<=\w)[~^]|\\[^\n]|'[^']*+'|"(?>[^"\\$`]|\\[^\n])*+")++|\{\}(?![^ \t])"""
)
# A word may reach cmd.exe through a batch file, so even quoted it holds nothing that cmd.exe reads.
# PowerShell splits `-a.b` in two and takes `--%` and `@a` for syntax.
_POWERSHELL_WORD = r"""(?!-\w++[.:])[\w+=:./\\-]++|'[\w+=:,./\\ *@~-]++'|"[\w+=:,./\\ *@~-]++\""""
_LINE = (
    r"[ \t\n]*+(?:cd[ \t]++(?P<cd>{word})[ \t]*+&&[ \t\n]*+)?"
    r"(?P<words>(?:{word})(?>[ \t]++(?!2>)(?:{word}))*+)(?:[ \t]++2>&1)?[ \t\n]*+"
)

RESERVED_WORDS = names(
    "! { } case coproc do done elif else esac fi for function if in select then until while"
)
_ONLY_IN_BASH = RESERVED_WORDS | names(
    """. : alias bg bind break builtin caller cd command compgen complete compopt continue declare
    dirs disown enable eval exec exit export fc fg getopts hash help history jobs let local logout
    mapfile popd pushd read readarray readonly return set shift shopt source suspend time times
    trap type typeset ulimit umask unalias unset wait"""
)


class Plain(Struct, frozen=True):
    cd: str | None
    words: tuple[str, ...]


def plain_command(command: str, posix: bool = True) -> Plain | None:
    """The words that the shell would pass to the program, or None if it would do anything more."""
    word = _BASH_WORD if posix else _POWERSHELL_WORD
    if len(command) > MAX_CHARACTERS or "\0" in command:
        return None
    line = re.fullmatch(_LINE.format(word=word), command)
    if not line:
        return None
    sources = re.findall(word, line["words"])
    words = tuple(_unquoted(source, posix) for source in sources)
    cd = line["cd"] and _unquoted(line["cd"], posix)
    if "=" in sources[0] or words[0] in _ONLY_IN_BASH or words[0][:1] in ("", "%"):
        return None
    if cd is not None and cd[:1] in ("", "-"):
        return None
    if not posix and sources[0] != words[0]:  # to PowerShell a quoted name is only a string
        return None
    return Plain(cd, words)


def _unquoted(source: str, posix: bool) -> str:
    if not posix:
        return source.strip("'\"")
    return read_word(source).text if re.search(r"""['"\\]""", source) else source
