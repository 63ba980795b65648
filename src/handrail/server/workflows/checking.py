"""Finds what would keep a graph from running, and names the node."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator
from graphlib import CycleError, TopologicalSorter

from sqlalchemy.ext.asyncio import AsyncSession

from handrail.protocol.errors import HandrailError
from handrail.server.errors import Refusal
from handrail.server.services import Services
from handrail.server.shapes import View
from handrail.server.workflows.graph import Graph, about
from handrail.server.workflows.nodes.base import Node
from handrail.server.workflows.nodes.condition import ConditionNode
from handrail.server.workflows.nodes.output import OutputNode
from handrail.server.workflows.nodes.trigger import TriggerNode
from handrail.server.workflows.sandbox.pool import Sandbox
from handrail.server.workflows.step import NAMES


class GraphProblem(View):
    node: str | None
    message: str

    def refusal(self) -> Refusal:
        return Refusal(422, about(self.node, self.message), "invalid")


async def require_sound(services: Services, db: AsyncSession, org_id: str, graph: Graph) -> None:
    async for problem in problems_of(services, db, org_id, graph):
        raise problem.refusal()


async def problems_of(
    services: Services, db: AsyncSession, org_id: str, graph: Graph
) -> AsyncIterator[GraphProblem]:
    """It commits `db`."""
    upstream: dict[str, set[str]] = {}
    for id, message in _of_the_wiring(graph, upstream):
        yield GraphProblem(node=id, message=message)
    for node in graph.nodes:
        try:
            await node.check(db, org_id)
            await db.commit()  # or each wait for the sandbox would keep a connection from others
            await _check_sources(services.the(Sandbox), org_id, node, upstream.get(node.id))
        except HandrailError as error:
            yield GraphProblem(node=node.id, message=str(error))


def _of_the_wiring(graph: Graph, upstream: dict[str, set[str]]) -> Iterator[tuple[str | None, str]]:
    """Fills `upstream` with the nodes that lead to each, unless there is a cycle."""
    nodes = {node.id: node for node in graph.nodes}
    for id, count in Counter(node.id for node in graph.nodes).items():
        if count > 1:
            yield id, "Another node has the same id. Give each its own."
    sources: dict[str, list[str]] = {id: [] for id in nodes}
    for edge in graph.edges:
        if edge.source not in nodes or edge.target not in nodes:
            here, gone = (edge.source, edge.target)[:: 1 if edge.source in nodes else -1]
            yield here, f'It is connected to "{gone}", which does not exist. Remove that edge.'
            continue
        sources[edge.target].append(edge.source)
        source = nodes[edge.source]
        if isinstance(source, OutputNode):
            yield source.id, f'Nothing can follow an output. Remove the edge to "{edge.target}".'
        elif isinstance(source, ConditionNode) and not edge.branch:
            yield source.id, f'Its edge to "{edge.target}" needs a branch. Choose true or false.'
        elif edge.branch and not isinstance(source, ConditionNode):
            yield source.id, f'Only a condition has branches. Connect "{edge.target}" without one.'
    try:
        for id in TopologicalSorter(sources).static_order():
            upstream[id] = set(sources[id]).union(*(upstream[source] for source in sources[id]))
    except CycleError as error:
        cycle = error.args[1]
        yield cycle[0], f"It is part of a cycle: {' -> '.join(cycle)}. Remove one of these edges."
    if not graph.triggers:
        yield None, "The workflow has no webhook trigger. Add one."
    for trigger in graph.triggers[1:]:
        yield trigger.id, "A workflow has only one trigger. Remove this one."
    for id, node in nodes.items():
        if isinstance(node, TriggerNode) and sources[id]:
            yield id, f'A trigger takes no input. Remove the edge from "{sources[id][0]}".'
        elif not isinstance(node, TriggerNode) and not sources[id]:
            yield id, "It has no input. Connect a node to it, or remove it."
    if not any(isinstance(node, OutputNode) for node in graph.nodes):
        yield None, "The workflow has no output node. Add one."


async def _check_sources(
    sandbox: Sandbox, org_id: str, node: Node, upstream: set[str] | None
) -> None:
    setting = ""
    try:
        for setting, source in node.templates().items():  # noqa: B007 (named in the refusal)
            used = await sandbox.ask(org_id, "references", source) if "{" in source else ()
            for root, part in used:
                _check_reference(root, part, upstream)
        for setting, source in node.queries().items():  # noqa: B007
            await sandbox.ask(org_id, "check_query", source)
    except HandrailError as error:
        raise HandrailError(f"{setting}: {error}") from None


def _check_reference(root: str, part: str | None, upstream: set[str] | None) -> None:
    if root not in NAMES:
        advice = f"nodes.{root}" if root in (upstream or ()) else f"one of {', '.join(NAMES)}"
        raise HandrailError(f'There is no input "{root:.40}". Use {advice}.')
    if root == "nodes" and part is None:
        raise HandrailError("It must say which node it reads. Write nodes.ID.")
    if root == "nodes" and upstream is not None and part not in upstream:
        advice = "Connect that node to this one, or correct the id."
        raise HandrailError(f"It reads nodes.{part:.40}, which does not come before it. {advice}")
