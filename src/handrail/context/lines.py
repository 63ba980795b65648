"""The lines of a text of which only a little will be sent."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import overload

from handrail.host.text import lines_of

_BLOCK_CHARACTERS = 2**14


class Lines(Sequence[str]):
    """As `lines_of`, but split off as they are read: short ones take twenty times their size."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts, self._numbers = [0], [0]  # of each block, and of its first line
        while (start := self._starts[-1]) < len(text):
            end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
            self._starts.append(end)
            self._numbers.append(self._numbers[-1] + text.count("\n", start, end - 1) + 1)
        self._indexed: dict[int, list[str]] = {}

    def __len__(self) -> int:
        return self._numbers[-1]

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(self._block, range(len(self._starts) - 1)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lines) and self._text == other._text

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return list(self)[index]
        number = range(len(self))[index]
        block = bisect_right(self._numbers, number) - 1
        if block not in self._indexed:
            self._indexed[block] = self._block(block)
        return self._indexed[block][number - self._numbers[block]]

    def _block(self, block: int) -> list[str]:
        return lines_of(self._text[self._starts[block] : self._starts[block + 1]])
