"""The manual's pages, as Markdown parses them."""

import re
from functools import cached_property
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

CHECKOUT = Path(__file__).parents[2]


class Page:
    def __init__(self, name):
        self.name, self.file = name, CHECKOUT / name

    @cached_property
    def _tree(self):
        text = self.file.read_text(encoding="utf-8")
        return SyntaxTreeNode(MarkdownIt().enable("table").parse(text))

    def nodes(self, *types):
        return [node for node in self._tree.walk() if node.type in types]

    def blocks(self, *languages):
        """An indented block has the language ""."""
        return [n.content for n in self.nodes("fence", "code_block") if n.info in languages]

    @property
    def spans(self):
        return [node.content for node in self.nodes("code_inline")]

    @property
    def anchors(self):
        """As GitHub makes them."""
        titles = (text_of(node).lower() for node in self.nodes("heading"))
        return {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}

    def first_column(self, heading):
        """The cells under this heading, in every table that begins with it."""
        rows = [
            row
            for head, body in (table.children for table in self.nodes("table"))
            if text_of(head.children[0].children[0]) == heading
            for row in body.children
        ]
        assert rows, f"{self.name} has no table headed {heading}"
        return [row.children[0] for row in rows]


def text_of(node):
    parts = (part for part in node.walk() if part.type in ("text", "code_inline", "softbreak"))
    return "".join(" " if part.type == "softbreak" else part.content for part in parts)


def spans_in(node):
    return [part.content for part in node.walk() if part.type == "code_inline"]


PAGES = {
    name: Page(name)
    for pattern in ("*.md", "docs/*.md", "extension/README.md", "extension/media/setup/*.md")
    for name in sorted(file.relative_to(CHECKOUT).as_posix() for file in CHECKOUT.glob(pattern))
}
