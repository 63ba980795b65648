"""Puts the model's question to the user, who answers with a number or in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.text import Text

from handrail.cli.terminal.blocks import indented, rows
from handrail.cli.terminal.typed_answer import TypedAnswer
from handrail.cli.views import wording

if TYPE_CHECKING:
    from handrail.rpc.client import Json


class Question(TypedAnswer):
    method = "question/answer"

    def card(self) -> RenderableType:
        return Group(*rows(wording.rows(self.item)))

    def wording(self) -> RenderableType:
        how = "a number or your own words" if self.item["choices"] else "in your own words"
        return indented(Text.assemble(("Answer: ", "bold yellow"), how, (", then Enter", "dim")))

    def _entered(self) -> Json | None:
        self._typed = wording.answer_to(self.item, self._typed) or ""
        return {"id": self.item["id"], "answer": self._typed} if self._typed else None
