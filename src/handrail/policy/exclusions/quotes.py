"""Finds the lines of excluded files in what a command, a hook or a server printed."""

import functools
import json
import re
from collections.abc import Iterable, Iterator

from handrail.policy.redaction.known import SHORTEST, secrets_in_dotenv, worth_masking
from handrail.policy.redaction.placeholders import Span

_START = r"(?<!\w)\S|[^\w\s]|(?<=\\[nt])\S"  # anywhere but inside a word; JSON has \n before a line
_PLAIN_WORD = r"[A-Za-z]{1,11}"
_FEW_BEGINNINGS = 100  # to search for each is quicker than to try every word of the output
_MAX_SETTINGS_CHARACTERS = 2**20  # what is longer is data


class ExcludedLines:
    def __init__(self, texts: Iterable[str]) -> None:
        self._indexes = [_usual_index(tuple(texts))]

    def add(self, texts: Iterable[str]) -> None:
        self._indexes.append(_added_index(tuple(texts)))

    def spans(self, output: str) -> Iterator[Span]:
        return (span for index in self._indexes for span in index.spans(output))


class _Index:
    def __init__(self, texts: tuple[str, ...]) -> None:
        self._lines = {line for text in texts for line in _quotable(text) if len(line) >= SHORTEST}
        self._lengths: dict[str, set[int]] = {}  # by how a line begins
        for line in self._lines:
            self._lengths.setdefault(line[:SHORTEST], set()).add(len(line))

    def spans(self, output: str) -> Iterator[Span]:
        end = 0
        for start in self._starts(output):
            # A file with no final line break is followed at once by the next one.
            while start >= end and (length := self._longest_at(output, start)):
                yield start, (end := start + length), "excluded"
                start = end

    def _starts(self, output: str) -> Iterable[int]:
        if len(self._lengths) > _FEW_BEGINNINGS:
            return (found.start() for found in re.finditer(_START, output))
        places = sorted(place for each in self._lengths for place in _places(each, output))
        return (place for place in places if re.compile(_START).match(output, place))

    def _longest_at(self, output: str, start: int) -> int:
        if not (lengths := self._lengths.get(output[start : start + SHORTEST])):
            return 0
        pieces = filter(self._lines.__contains__, (output[start : start + n] for n in lengths))
        return max(map(len, filter(_is_telling, pieces)), default=0)


# Most commands meet the same files as the one before.
_usual_index = functools.lru_cache(2)(_Index)
_added_index = functools.lru_cache(1)(_Index)


def _quotable(text: str) -> list[str]:
    lines = list(map(str.strip, text.splitlines()))
    if len(text) > _MAX_SETTINGS_CHARACTERS:
        return lines
    escaped = [json.dumps(each, ensure_ascii=False)[1:-1] for each in lines if '"' in each]
    # An app prints the values of its `.env`, in whichever folder that is.
    return lines + escaped + secrets_in_dotenv(text)


def _is_telling(line: str) -> bool:
    return bool(worth_masking([line])) and not re.fullmatch(_PLAIN_WORD, line)


def _places(piece: str, text: str) -> Iterator[int]:
    place = -1
    while (place := text.find(piece, place + 1)) >= 0:
        yield place
