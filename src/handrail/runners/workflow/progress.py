"""Shows a workflow's nodes and its text while it runs."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.host.text import displayable
from handrail.protocol.items import AnswerItem, WorkflowItem, WorkflowNode
from handrail.runners.workflow.loose import Fields, line, records, text_of
from handrail.runners.workflow.reply import MAX_TEXT

_MOST_NODES = 500
_MOST_VOICES = 20
_MOST_HELD = 10_000  # it is searched again with each delta; past this, the result has to tell
_ENDINGS: dict[str, Literal["done", "failed", "skipped", "stopped"]] = {
    "error": "failed",
    "skipped": "skipped",
    "canceled": "stopped",
}
_UNDECIDED = re.compile(r"\s*(`{1,3}|```(j|js|jso|json)?\s*)?")
_JSON = re.compile(r"\s*(```(json)?\s*)?\{")
_MESSAGE = re.compile(r'"message"\s*:\s*"')
# In prose, what is or may become a fence of JSON: the contract's fields may follow the message.
_FIELDS = re.compile(r"\n(```json|(`{1,3}|```js?o?)\Z)")
# Whole characters only: an escape, or a pair of them, may be split between two deltas.
_CHARACTERS = re.compile(
    r'(?>[^"\\]|\\[^u]|\\ud[89ab]..\\u....|\\u(?!d[89ab])....)*+', re.IGNORECASE
)


class Voice:
    """What one node says. Of the contract's JSON, only the message is for the reader."""

    def __init__(self) -> None:
        self.item: int | None = None
        self.shown = self._held = self._space = ""
        self._state: Literal["undecided", "prose", "json", "message"] = "undecided"

    def hear(self, delta: str) -> str:
        """Gives what to show now."""
        if len(self._held) + len(self._space) > _MOST_HELD:
            return ""
        self._held += delta
        if self._state == "undecided" and not _UNDECIDED.fullmatch(self._held):
            self._state = "json" if _JSON.match(self._held) else "prose"
        if self._state == "json" and (start := _MESSAGE.search(self._held)):
            self._state, self._held = "message", self._held[start.end() :]
        text = ""
        if self._state == "prose":
            fence = _FIELDS.search(self._held)
            end = len(self._held[: fence.start() if fence else None].rstrip())
            text, self._held = self._held[:end], self._held[end:]
        elif self._state == "message" and (found := _CHARACTERS.match(self._held)):
            self._held = self._held[found.end() :]
            with suppress(ValueError):
                text = displayable(json.loads(f'"{found[0]}"', strict=False))
        # The final message is stripped, and has to begin with all that was shown.
        whole = self._space + text if self.shown else text.lstrip()
        text = whole.rstrip()
        self._space = whole[len(text) :]
        self.shown += text
        return text


class Progress:
    def __init__(self, journal: Journal, name: str, mask: Callable[[str], str]) -> None:
        self._journal, self._mask = journal, mask
        self._item = WorkflowItem(journal.feed.new_id(), journal.task, name, "running")
        self._nodes: dict[str, WorkflowNode] = {}
        self._voices: dict[str, Voice] = {}
        self._room = 5 * MAX_TEXT  # the JSON around a message is heard too
        journal.write(items=[self._item])

    def take(self, events: list[tuple[str, Fields]]) -> None:
        deltas: dict[str, list[str]] = {}
        for name, fields in events:
            if name == "llm_delta" and isinstance(delta := fields.get("delta"), str):
                deltas.setdefault(text_of(fields, "nodeId"), []).append(delta)
            elif name in ("node_start", "node_complete"):
                self._note(fields, is_over=name == "node_complete")
            elif name in ("result", ""):  # without streaming, this is all that tells of the nodes
                for node in records(fields.get("nodeResults")):
                    self._note(node, is_over=True)
        self._show(replace(self._item, nodes=list(self._nodes.values())))
        for node_id, pieces in deltas.items():
            self._say(node_id, "".join(pieces))

    def end(self, status: Literal["done", "failed", "stopped"]) -> None:
        self._show(replace(self._item, status=status, nodes=self._item.nodes_at_rest()))

    def answer_item(self, text: str) -> int | None:
        """The streamed item that `text` completes. All others are withdrawn."""
        speaking = [voice for voice in self._voices.values() if voice.item]
        fitting = (voice for voice in speaking if text.startswith(voice.shown))
        kept = max(fitting, key=lambda voice: len(voice.shown), default=None) if text else None
        for voice in speaking:
            if voice.item and voice is not kept:
                self._journal.feed.discard(voice.item)
        return kept.item if kept else None

    def _show(self, item: WorkflowItem) -> None:
        if item != self._item:
            self._item = item
            self._journal.write(items=[item])

    def _note(self, fields: Fields, is_over: bool) -> None:
        name = line(text_of(fields, "nodeId"), 100)
        known = self._nodes.get(name)
        if not name or not (known or len(self._nodes) < _MOST_NODES):
            return
        kind = line(text_of(fields, "nodeType"), 100) or (known.kind if known else "")
        error = line(self._mask(text_of(fields, "error")), 300) or (known.error if known else "")
        ending = _ENDINGS.get(text_of(fields, "status"), "done")
        self._nodes[name] = WorkflowNode(name, kind, ending if is_over else "running", error)

    def _say(self, node_id: str, delta: str) -> None:
        self._room -= len(delta)
        if self._room < 0 or not (node_id in self._voices or len(self._voices) < _MOST_VOICES):
            return
        voice, feed = self._voices.setdefault(node_id, Voice()), self._journal.feed
        if len(voice.shown) < MAX_TEXT and (text := voice.hear(displayable(delta))):
            if not voice.item:
                voice.item = feed.new_id()
                feed.open(AnswerItem(voice.item, self._journal.task, "", streaming=True))
            feed.extend(voice.item, text)
