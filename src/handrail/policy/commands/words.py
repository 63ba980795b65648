"""What bash makes of one word, as far as that can be known without running anything."""

import re
from collections.abc import Iterable

from msgspec import Struct

MAX_CHARACTERS = 100_000

# Patterns in this package stay text until their first use: compiling them would slow start-up.
_PIECE = r"""(?sx)
    '(?P<single>[^']*+)' | \$'(?P<ansi>[^'\\]*+)' | \\(?P<escaped>.)
  | "(?P<double>(?>[^"\\$`]|\\.|\$(?=["\s]))*+)"
  | (?P<bare>[^'"\\$`*?\[\]{}<>()]++|\{[\w@-]*+\}|\$\Z)
  | (?P<pattern>[*?\[\]{}])
"""
_ONE_QUOTED_VALUE = r"""[\w=:./-]*+"(?>[^"\\$`@]|\$\w++|\$\{\w++\}|\$\([^()"'`\\#]*+\))*+"\Z"""


class Word(Struct, frozen=True):
    """An argument. If it is computed, `text` is how it must begin and `end` how it must end."""

    text: str
    computed: bool = False
    end: str = ""
    several: bool = False  # it may become any number of arguments

    def could_be(self, text: str) -> bool:
        if self.computed:
            return text.startswith(self.text) and text.endswith(self.end)
        return text == self.text

    def could_be_option(self) -> bool:
        return self.text.startswith("-") or (self.computed and not self.text)


ANYTHING = Word("", computed=True, several=True)


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def literal(texts: Iterable[str]) -> list[Word]:
    return [Word(text) for text in texts]


def literal_texts(words: Iterable[Word]) -> list[str] | None:
    texts = []
    for word in words:
        if word.computed:
            return None
        texts.append(word.text)
    return texts


def read_word(source: str) -> Word:
    runs: list[list[str]] = [[]]  # the literal text before, between and after wildcards
    piece_at, position = re.compile(_PIECE).match, 0
    while position < len(source):
        piece = piece_at(source, position)
        if not piece:
            return _expansion(source)
        position = piece.end()
        if piece.lastgroup == "pattern":
            runs.append([])
        else:
            runs[-1].append(_unquoted(piece))
    start, end = "".join(runs[0]), "".join(runs[-1])
    if source.startswith("~") or re.match(r"\w++\+?=(?:[^'\"]*:)?~", source):
        _, slash, rest = end.partition("/")
        return Word("", True, end if runs[1:] else slash + rest, several=len(runs) > 1)
    return Word(start, True, end, several=True) if runs[1:] else Word(start)


def _unquoted(piece: re.Match[str]) -> str:
    text = piece[piece.lastgroup or 0]
    if piece.lastgroup == "double":
        return re.sub(r'\\\n|\\([$`"\\])', r"\1", text)
    return "" if piece[0] == "\\\n" else text


def _expansion(source: str) -> Word:
    if source.startswith(("<(", ">(")):
        return Word("/dev/fd/", computed=True)
    if not re.match(_ONE_QUOTED_VALUE, source):
        return ANYTHING
    inner = source.replace('"', "")
    tail = re.split(r"\$\w+|[})]", inner)[-1]
    return Word(inner.partition("$")[0], computed=True, end=tail)
