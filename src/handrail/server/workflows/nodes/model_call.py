"""Asks a model, and gives its answer as text."""

from typing import Literal

from sqlalchemy.ext.asyncio import AsyncSession

from handrail.protocol.errors import HandrailError
from handrail.server.shapes import Line
from handrail.server.workflows.nodes.base import Node, Template
from handrail.server.workflows.step import Step

ECHO = "echo"  # answers with the prompt, for checking the wiring


class ModelNode(Node):
    type: Literal["llm_call"]
    model: Line = ECHO
    system: Template = ""
    prompt: Template = "{{ input }}"

    def templates(self) -> dict[str, str]:
        return {"system": self.system, "prompt": self.prompt}

    async def check(self, db: AsyncSession, org_id: str) -> None:
        if self.model != ECHO:
            raise HandrailError(f"There is no such model. Choose {ECHO}.")

    async def run(self, step: Step) -> str:
        await step.say(prompt := await step.render(self.prompt))
        return prompt
