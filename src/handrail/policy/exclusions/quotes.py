"""Finds the lines of excluded files in what a command printed."""

import re
from collections.abc import Iterable, Iterator

from handrail.policy.redaction.known import SHORTEST, secrets_in_dotenv, worth_masking
from handrail.policy.redaction.placeholders import Span

_START = re.compile(r"(?<!\w)\S|[^\w\s]")  # anywhere but inside a word
_PLAIN_WORD = re.compile(r"[A-Za-z]{1,11}")


class ExcludedLines:
    def __init__(self, texts: Iterable[str]) -> None:
        lines: list[str] = []
        for text in texts:  # an app prints the values of its `.env`, in whichever folder that is
            lines += worth_masking(text.splitlines()) + secrets_in_dotenv(text)
        self._lines = {line for line in lines if not _PLAIN_WORD.fullmatch(line)}
        self._lengths: dict[str, set[int]] = {}  # by how a line begins
        for line in self._lines:
            self._lengths.setdefault(line[:SHORTEST], set()).add(len(line))

    def spans(self, output: str) -> Iterator[Span]:
        end = 0
        for found in _START.finditer(output) if self._lines else ():
            start = found.start()
            # A file with no final line break is followed at once by the next one.
            while start >= end and (length := self._longest_at(output, start)):
                yield start, (end := start + length), "excluded"
                start = end

    def _longest_at(self, output: str, start: int) -> int:
        if not (lengths := self._lengths.get(output[start : start + SHORTEST])):
            return 0
        pieces = (output[start : start + length] for length in lengths)
        return max((len(piece) for piece in pieces if piece in self._lines), default=0)
