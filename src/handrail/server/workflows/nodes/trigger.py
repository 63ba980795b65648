"""Where a run begins. Its output is what the workflow was called with."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, StringConstraints
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.protocol.errors import HandrailError
from handrail.server.workflows.nodes.base import Node
from handrail.server.workflows.step import Step


class TriggerNode(Node):
    type: Literal["webhook_input"]
    path: Annotated[
        str,
        StringConstraints(pattern=r"^[A-Za-z0-9_./-]*$", max_length=100),
        AfterValidator(lambda path: path.strip("/")),
    ] = ""
    mcp_tool: bool = False  # whether it is offered as one, named by its path

    async def check(self, db: AsyncSession, org_id: str) -> None:
        if self.mcp_tool and not re.fullmatch(r"[\w-]{1,64}", self.path):
            advice = "Enter a path of up to 64 letters, digits, - and _."
            raise HandrailError(f"An MCP tool is named by its path. {advice}")

    async def run(self, step: Step) -> Any:
        return step.call.model_dump()
