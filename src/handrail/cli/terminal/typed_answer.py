"""The line on which the user answers an approval or a question."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from rich.text import Text

from handrail.cli.terminal.keyboard import ENTER, edited
from handrail.cli.text import one_line

if TYPE_CHECKING:
    from handrail.rpc.client import Json


class TypedAnswer(ABC):
    def __init__(self, item: Json) -> None:
        self.item = item
        self._typed = ""

    def input_line(self) -> Text:
        return Text.assemble(("  > ", "bold yellow"), one_line(self._typed))

    def press(self, key: str) -> Json | None:
        """The parameters of the answer, once the keys amount to one."""
        if key is ENTER:
            return self._entered()
        self._typed = edited(self._typed, key)
        return None

    @abstractmethod
    def _entered(self) -> Json | None: ...
