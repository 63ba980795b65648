"""The shape of a workflow, as it is sent, stored and exported."""

from typing import Annotated, Any

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from handrail.server.shapes import Body, Name, Text
from handrail.server.workflows.nodes.base import NodeId
from handrail.server.workflows.nodes.condition import ConditionNode
from handrail.server.workflows.nodes.extraction import ExtractionNode
from handrail.server.workflows.nodes.hosted_agent import AgentNode
from handrail.server.workflows.nodes.http_request import HttpNode
from handrail.server.workflows.nodes.mcp_tool import McpNode
from handrail.server.workflows.nodes.model_call import ModelNode
from handrail.server.workflows.nodes.output import OutputNode
from handrail.server.workflows.nodes.template import TemplateNode
from handrail.server.workflows.nodes.trigger import TriggerNode
from handrail.server.workflows.step import Branch

AnyNode = (
    TriggerNode
    | TemplateNode
    | ModelNode
    | AgentNode
    | ConditionNode
    | ExtractionNode
    | HttpNode
    | McpNode
    | OutputNode
)


def about(node: str | None, message: str) -> str:
    return f'Node "{node}": {message}' if node else message


def _naming_the_node(given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        setting = ".".join(map(str, first["loc"][1:]))
        id = given.get("id") if isinstance(given, dict) else None
        message = f"{setting}: {first['msg']}" if setting else first["msg"]
        named = about(id[:40] if isinstance(id, str) else None, message)
        raise ValueError(named.encode(errors="replace").decode()) from None


class Edge(Body):
    source: NodeId
    target: NodeId
    branch: Branch | None = None  # from a condition


class Graph(Body):
    nodes: Annotated[
        list[Annotated[AnyNode, Field(discriminator="type"), WrapValidator(_naming_the_node)]],
        Field(max_length=500),
    ]
    edges: Annotated[list[Edge], Field(max_length=2000)]
    timeout_seconds: Annotated[int, Field(ge=1, le=3600)] = 300

    def packed(self) -> bytes:
        return self.model_dump_json().encode()

    @property
    def triggers(self) -> list[TriggerNode]:
        return [node for node in self.nodes if isinstance(node, TriggerNode)]


class Document(Body):
    name: Name
    description: Annotated[Text, Field(max_length=2000)] = ""
    graph: Graph
