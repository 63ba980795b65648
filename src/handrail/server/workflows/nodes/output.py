"""What the caller gets: its input as it is, or what a template makes."""

from typing import Any, Literal

from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.workflows.escaping import for_json
from handrail.server.workflows.nodes.base import Node, Template
from handrail.server.workflows.step import Step


class OutputNode(Node):
    type: Literal["output"]
    template: Template = ""
    format: Literal["text", "json"] = "text"  # of the template

    def templates(self) -> dict[str, str]:
        return {"template": self.template}

    async def check(self, db: AsyncSession, org_id: str) -> None:
        if self.format == "json":
            for_json(self.template)

    async def run(self, step: Step) -> Any:
        if not self.template:
            return step.input
        render = step.render_json if self.format == "json" else step.render
        return await render(self.template)
