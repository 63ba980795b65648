"""Gives a hosted agent a task, in a new chat of the caller's, and passes its answer on."""

import asyncio
from collections.abc import Collection
from contextlib import aclosing
from typing import Literal

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.protocol.errors import HandrailError
from handrail.protocol.events import Delta, Discard, Upsert
from handrail.protocol.items import AnswerItem, Item, ResultItem
from handrail.protocol.methods.chats import Snapshot
from handrail.server.hosted.control import start_turn, stop_turns
from handrail.server.hosted.following import follow
from handrail.server.hosted.tables import Agent, Chat, TurnRecord
from handrail.server.hosted.turn import Order
from handrail.server.services import Services
from handrail.server.shapes import Line
from handrail.server.vault import digest
from handrail.server.workflows.nodes.base import Node, Template
from handrail.server.workflows.nodes.model_call import require_words
from handrail.server.workflows.nodes.narration import Narration
from handrail.server.workflows.step import Step

_UNATTENDED = "You are a step of a workflow, and nobody is there to answer questions.\n\n"


class AgentNode(Node):
    """The turn is durable itself, so after a crash this node only finds it again."""

    type: Literal["agent_orchestrator"]
    agent: Line = ""  # its id
    prompt: Template = "{{ input }}"
    read_only: bool = False

    def templates(self) -> dict[str, str]:
        return {"prompt": self.prompt}

    async def check(self, db: AsyncSession, org_id: str) -> None:
        if not await db.scalar(select(Agent.id).filter_by(id=self.agent, org_id=org_id)):
            raise HandrailError("Its agent is not one of the organization's. Choose an agent.")

    async def run(self, step: Step) -> str:
        await self._begin(step, chat_id := chat_of_node(step.run_id, self.id))
        async with Narration(step).running() as narration:
            result = await _result(step, chat_id, narration)
        if result.status != "done":
            raise HandrailError(f"The agent did not finish. {result.reason or 'See its chat.'}")
        return result.text

    async def abandon(self, services: Services, run_id: str) -> None:
        await stop_agents(services, [chat_of_node(run_id, self.id)])

    async def _begin(self, step: Step, chat_id: str) -> None:
        require_words(prompt := await step.render(self.prompt))
        async with step.services.db.transaction() as db:
            await self.check(db, step.org_id)
            if (chat := await db.get(Chat, chat_id)) is None:
                owner = {"org_id": step.org_id, "agent_id": self.agent, "user_id": step.user_id}
                db.add(Chat(id=chat_id, title="", **owner))
        if chat is None or chat.status == "new":
            order = Order(prompt, "workflow", self.read_only, _UNATTENDED)
            await start_turn(step.services, chat_id, "workflow", order)


def chat_of_node(run_id: str, node_id: str) -> str:
    return digest(f"{run_id}-{node_id}")[:20]


async def stop_agents(services: Services, chats: Collection[str]) -> None:
    its_own = Chat.id.in_(chats), TurnRecord.origin == "workflow"
    await stop_turns(services, *its_own, reason="Its workflow's run has ended.")


async def _result(step: Step, chat_id: str, narration: Narration) -> ResultItem:
    answers: dict[int, str] = {}
    async with aclosing(follow(step.services, chat_id)) as events:
        async for event in events:
            items: list[Item] = []
            match event:
                case Snapshot():
                    answers, items = {}, event.items
                case Upsert():
                    items = [event.item]
                case Delta() if event.id in answers:
                    answers[event.id] += event.text
                case Discard():
                    answers.pop(event.id, None)
            answers |= {item.id: item.text for item in items if isinstance(item, AnswerItem)}
            narration.show("\n\n".join(answers.values()))
            if result := next((item for item in items if isinstance(item, ResultItem)), None):
                return result
    if step.services.stopping.is_set():
        await asyncio.Future()  # until the run is handed over
    raise HandrailError("The agent or its chat was deleted while it worked. Run it again.")
