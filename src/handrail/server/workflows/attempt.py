"""One node at work, from its start to its outcome."""

import asyncio
import json
from typing import Any

from handrail.policy.faults import log_fault
from handrail.protocol.errors import HandrailError
from handrail.server.database import now
from handrail.server.workflows.events import Said, news_of
from handrail.server.workflows.graph import AnyNode
from handrail.server.workflows.ledger import Ledger, NodeState
from handrail.server.workflows.step import UNKNOWN, Step
from handrail.server.workflows.tables import NodeStatus
from handrail.server.workflows.values import MOST_BYTES, Call, packed, whole

_MOST_ERROR_CHARACTERS = 2000


class Attempt:
    def __init__(
        self, ledger: Ledger, node: AnyNode, call: Call, input: Any, outputs: dict[str, Any]
    ) -> None:
        self.node, run = node, ledger.run
        self.state = NodeState(node.id, node.type, "running", ledger.next_revision, now())
        self.step = Step(
            services=ledger.services,
            org_id=run.org_id,
            user_id=run.user_id,
            workflow_id=run.workflow_id,
            run_id=run.id,
            call=call,
            input=input,
            outputs=outputs,
            redactor=ledger.redactor,
            say=self._say,
        )
        self.task: asyncio.Task[bytes] | None = None
        self.is_handed_over = False  # whether a cancellation only moves it to another server
        self._said = ""

    def begin(self) -> asyncio.Task[bytes]:
        self.task = asyncio.create_task(self._run())
        return self.task

    def cancel(self, is_handed_over: bool = False) -> None:
        if self.task and not self.task.cancelling():  # a second would cut its tidying short
            self.is_handed_over = is_handed_over
            self.task.cancel()

    def outcome(self) -> NodeState:
        assert self.task
        self.state.said = json.dumps(self._said).encode() if self._said else None
        try:
            self.state.output, self.state.branch = self.task.result(), self.step.branch
        except asyncio.CancelledError:
            return ended(self.state, "canceled", UNKNOWN if self.node.has_effect else None)
        except HandrailError as error:
            return ended(self.state, "error", self.step.redactor.mask(str(error)))
        except Exception:
            log_fault(self.step.redactor)
            return ended(self.state, "error", "The server failed on it. Its log has the cause.")
        return ended(self.state, "success")

    async def resend(self) -> None:
        if self._said:
            await self._publish(0, self._said)

    async def _run(self) -> bytes:
        return packed(await self.node.run(self.step), "Its output")

    async def _say(self, text: str) -> None:
        offset = len(self._said)
        if text := whole(text[: MOST_BYTES - offset]):
            self._said += text
            await self._publish(offset, text)

    async def _publish(self, offset: int, text: str) -> None:
        said = Said(self.node.id, self.state.started_revision, offset, text)
        await self.step.services.bus.publish(news_of(self.step.run_id), json.dumps(said))


def ended(state: NodeState, status: NodeStatus, error: str | None = None) -> NodeState:
    state.status, state.ended_at = status, now()
    state.error = error and whole(error[:_MOST_ERROR_CHARACTERS]).replace("\0", " ")
    return state
