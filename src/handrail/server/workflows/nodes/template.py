"""Makes text from a template."""

from typing import Literal

from sqlalchemy.ext.asyncio import AsyncSession

from handrail.protocol.errors import HandrailError
from handrail.server.workflows.nodes.base import Node, Template
from handrail.server.workflows.step import Step


class TemplateNode(Node):
    type: Literal["prompt_template"]
    template: Template = ""

    def templates(self) -> dict[str, str]:
        return {"template": self.template}

    async def check(self, db: AsyncSession, org_id: str) -> None:
        if not self.template:
            raise HandrailError("Its template is empty. Write one, such as {{ user_prompt }}.")

    async def run(self, step: Step) -> str:
        return await step.render(self.template)
