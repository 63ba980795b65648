"""Where a run begins. Its output is what the workflow was called with."""

from typing import Annotated, Any, Literal

from pydantic import StringConstraints

from handrail.server.workflows.nodes.base import Node
from handrail.server.workflows.step import Step


class TriggerNode(Node):
    type: Literal["webhook_input"]
    path: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_./-]*$", max_length=100)] = ""

    async def run(self, step: Step) -> Any:
        return step.call.model_dump()
