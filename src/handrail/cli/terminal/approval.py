"""Puts an approval to the user. Only a whole line, typed after the question, answers it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text

from handrail.cli.terminal.blocks import indented, marked
from handrail.cli.terminal.diff import diff
from handrail.cli.terminal.typed_answer import TypedAnswer
from handrail.cli.text import exact, one_line, visible
from handrail.cli.views import wording

if TYPE_CHECKING:
    from handrail.rpc.client import Json


class Choice(NamedTuple):
    word: str  # its first letter answers too
    params: Json  # for `approval/answer`


def choices_for(approval: Json) -> list[Choice]:
    always = [Choice("always", {"approve": True, "always": True})] * bool(approval["rule"])
    return [Choice("yes", {"approve": True}), *always, Choice("no", {"approve": False})]


class Approval(TypedAnswer):
    method = "approval/answer"

    def __init__(self, approval: Json) -> None:
        super().__init__(approval)
        self._choices = choices_for(approval)

    def card(self) -> RenderableType:
        """What is to be approved, with nothing cut."""
        item = self.item
        parts: list[RenderableType] = []
        proposal = item["proposal"] or {}
        if proposal.get("description"):
            parts.append(Text(visible(proposal["description"]), "italic"))
        if item["reason"]:
            parts.append(Text(visible(item["reason"]), "yellow"))
        if item["command"]:
            parts.append(marked(Text("$", "dim"), Text(exact(item["command"]), "bold")))
        if item["program"]:
            parts.append(Text(f"Program: {one_line(item['program'])}", "dim"))
        if item["rule"]:
            parts.append(Text(f"Always would allow: {one_line(item['rule'])} …", "dim"))
        for file in proposal.get("files", ()):
            about = f"  {file['kind']}, +{file['added']} -{file['removed']}"
            parts += [Text.assemble((one_line(file["path"]), "bold"), about), diff(file["diff"])]
        if item["diff"] and not proposal:
            parts.append(diff(item["diff"]))
        title = wording.proposal(item) if proposal else one_line(item["title"])
        heading = marked(Text("?", "bold yellow"), Text(title, "bold"))
        return Group(heading, *map(indented, parts))

    def wording(self) -> RenderableType:
        options = " / ".join(f"[{choice.word[0]}]{choice.word[1:]}" for choice in self._choices)
        return indented(
            Text.assemble(("Approve? ", "bold yellow"), options, (", then Enter", "dim"))
        )

    def _entered(self) -> Json | None:
        said, self._typed = self._typed.strip().lower(), ""
        for choice in self._choices:
            if said in (choice.word, choice.word[0]):
                self._typed = choice.word
                return {"id": self.item["id"], "digest": self.item["digest"], **choice.params}
        return None
