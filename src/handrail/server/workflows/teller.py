"""Knows what one follower has been told, so that it hears everything once and in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from handrail.server.shortcuts import AnyRow
from handrail.server.workflows import events
from handrail.server.workflows.events import Event, Said
from handrail.server.workflows.values import unpacked


@dataclass
class _Told:
    started_revision: int
    characters: int = 0
    deltas: int = 0


class Teller:
    def __init__(self) -> None:
        self.ended: dict[str, dict[str, Any]] = {}
        self.lacks_text = False
        self._told: dict[str, _Told] = {}

    def of_rows(self, nodes: Sequence[AnyRow]) -> Iterator[Event]:
        for node in nodes:
            if node.node in self.ended:
                continue
            told = self._told.get(node.node)
            if not told or told.started_revision != node.started_revision:
                self._told[node.node] = _Told(node.started_revision)
                if node.status != "skipped":
                    yield events.node_start(node)
            if node.status != "running":
                whole = unpacked(node.said) or ""
                yield from self.of_text(Said(node.node, node.started_revision, 0, whole))
                yield (event := events.node_complete(node))
                self.ended[node.node] = event.data

    def of_text(self, said: Said) -> Iterator[Event]:
        if said.node in self.ended:
            return
        told = self._told.get(said.node)
        is_known = told and told.started_revision == said.started_revision
        if not told or not is_known or told.characters < said.offset:
            self.lacks_text = True
        elif new := said.text[told.characters - said.offset :]:
            yield events.llm_delta(said.node, new, told.deltas)
            told.characters += len(new)
            told.deltas += 1
