"""Passes its input on along one of two branches."""

from typing import Any, Literal

from sqlalchemy.ext.asyncio import AsyncSession

from handrail.protocol.errors import HandrailError
from handrail.server.shapes import Line
from handrail.server.workflows.nodes.base import Node
from handrail.server.workflows.step import Step


class ConditionNode(Node):
    type: Literal["if_node"]
    condition: Line = ""

    def templates(self) -> dict[str, str]:
        return {"condition": f"{{% if {self.condition} %}}true{{% endif %}}"}

    async def check(self, db: AsyncSession, org_id: str) -> None:
        if not self.condition.strip() or "%}" in self.condition or "{{" in self.condition:
            example = 'user_prompt contains "fix"'
            raise HandrailError(f"It needs a condition, without braces, such as: {example}")

    async def run(self, step: Step) -> Any:
        step.branch = "true" if await step.render(self.templates()["condition"]) else "false"
        return step.input
