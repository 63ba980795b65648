"""Which nodes have ended, what they gave, and which can follow."""

from collections import defaultdict, deque
from typing import Any

from handrail.server.workflows.graph import AnyNode, Edge, Graph
from handrail.server.workflows.ledger import NodeState
from handrail.server.workflows.values import unpacked


class Progress:
    def __init__(self, graph: Graph) -> None:
        self.nodes = {node.id: node for node in graph.nodes}
        self.ended: dict[str, NodeState] = {}
        self.outputs: dict[str, Any] = {}
        self.size = 0  # of all outputs, in bytes
        self._due = deque(trigger.id for trigger in graph.triggers)
        self._into: dict[str, list[Edge]] = defaultdict(list)
        self._from: dict[str, list[Edge]] = defaultdict(list)
        for edge in graph.edges:
            self._into[edge.target].append(edge)
            self._from[edge.source].append(edge)
        self._awaited = {id: len(edges) for id, edges in self._into.items()}

    def note(self, state: NodeState) -> None:
        self.ended[state.node] = state
        self.size += len(state.output or b"")
        if state.status == "success":
            self.outputs[state.node] = unpacked(state.output)
        for edge in self._from[state.node]:
            self._awaited[edge.target] -= 1
            if not self._awaited[edge.target]:
                self._due.append(edge.target)

    def next_due(self) -> AnyNode | None:
        """A node before which all have ended."""
        while self._due:
            if (id := self._due.popleft()) not in self.ended:
                return self.nodes[id]
        return None

    def inputs(self, id: str) -> dict[str, Any] | None:
        """By the node that gave each. None if the conditions led past this node."""
        live = {
            edge.source: self.outputs[edge.source]
            for edge in self._into[id]
            if edge.source in self.outputs and edge.branch == self.ended[edge.source].branch
        }
        return live if live or not self._into[id] else None
