"""Asks one of the organization's models, and gives its answer as text."""

import asyncio
from typing import Literal

from sqlalchemy.ext.asyncio import AsyncSession

from handrail.models.charges import Grant, Quote
from handrail.protocol.errors import HandrailError
from handrail.protocol.messages import Text, Usage, UserMessage
from handrail.server.gateway.catalog import find_model, not_enabled
from handrail.server.gateway.hosted import no_cap, open_model
from handrail.server.shapes import Line
from handrail.server.workflows.nodes.base import Node, Template
from handrail.server.workflows.nodes.narration import Narration
from handrail.server.workflows.step import Step

ECHO = "echo"  # answers with the prompt, for checking the wiring
_UNUSABLE = {
    "length": "The answer was cut off at the model's output limit, or at what the budget allows. "
    "Ask for less, or have an admin raise the limit.",
    "refusal": "The model refused to answer. Reword the prompt, or choose another model.",
}


class ModelNode(Node):
    type: Literal["llm_call"]
    model: Line = ECHO
    system: Template = ""
    prompt: Template = "{{ input }}"

    def templates(self) -> dict[str, str]:
        return {"system": self.system, "prompt": self.prompt}

    async def check(self, db: AsyncSession, org_id: str) -> None:
        if self.model != ECHO and not await find_model(db, org_id, self.model):
            raise not_enabled(self.model)

    async def run(self, step: Step) -> str:
        system, prompt = await step.render(self.system), await step.render(self.prompt)
        if self.model == ECHO:
            await step.say(prompt)
            return prompt
        require_words(prompt)
        system, prompt = await asyncio.to_thread(list, map(step.redactor.mask, (system, prompt)))
        model = await open_model(step.services, step.org_id, step.user_id, self.model)
        conversation = model.converse(system, (), None, f"{step.workflow_id}-{self.id}")
        conversation.add(UserMessage([Text(prompt)]))
        async with Narration(step).running() as narration:
            reply = await conversation.reply(_Listener(narration), outlasts_outages=False)
        if reply.stop != "end":
            raise HandrailError(_UNUSABLE[reply.stop])
        return reply.message.text


def require_words(prompt: str) -> None:
    if not prompt.strip():
        raise HandrailError("Its prompt came out empty. Check its template, and the run's input.")


class _Listener:
    """The model meters itself, so only its text matters here."""

    def __init__(self, narration: Narration) -> None:
        self._narration = narration

    def text(self, delta: str) -> None:
        self._narration.show(self._narration.text + delta)

    def retrying(self, notice: str) -> None:
        self._narration.show("")

    def waiting(self, notice: str) -> None:
        self._narration.show("")

    async def reserve(self, quote: Quote) -> Grant:
        return no_cap(quote)

    def reasoning(self, delta: str) -> None: ...

    def spent(self, usage: Usage, cost_usd: float | None, is_estimate: bool = False) -> None: ...

    def recovered(self, notice: str) -> None: ...

    def notice(self, text: str) -> None: ...
