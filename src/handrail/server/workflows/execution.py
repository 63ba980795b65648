"""Runs a graph. Each round records what has ended and what starts, and only then starts it."""

import asyncio
from functools import partial
from typing import Any

from handrail.protocol.errors import HandrailError
from handrail.server.database import now
from handrail.server.workflows.attempt import Attempt, ended
from handrail.server.workflows.events import RESEND, orders_of
from handrail.server.workflows.graph import Graph, about
from handrail.server.workflows.ledger import Ending, Ledger, Lost, NodeState
from handrail.server.workflows.nodes.output import OutputNode
from handrail.server.workflows.patience import patiently
from handrail.server.workflows.progress import Progress
from handrail.server.workflows.step import UNKNOWN
from handrail.server.workflows.values import Call, merged, packed

_MOST_AT_ONCE = 32
_MOST_BYTES = 20_000_000  # of all outputs together
_MOST_TAKEOVERS = 10
_LOOK_SECONDS = 1


class Execution:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._run = ledger, ledger.run
        self._call = Call.model_validate_json(self._run.call)
        self._progress = Progress(Graph.model_validate_json(self._run.graph))
        self._running: dict[asyncio.Task[bytes], Attempt] = {}
        self._unwritten: list[NodeState] = []
        self._begun = {state.node for state in ledger.found if state.status != "skipped"}
        self._ending: Ending | None = None
        self._is_leaving = False

    async def run(self) -> bool:
        """False if it was handed over before its end. Raises `Lost`."""
        try:
            return await self._go_on()
        except Exception as error:
            if not isinstance(error, Lost) or not await self._ledger.exists():
                await self._abandon()
            raise

    async def _go_on(self) -> bool:
        watching = asyncio.create_task(self._watch())
        try:
            self._resume()
            self._heed(await self._ledger.stop_reason())
            while await self._start_the_due():
                if self._ending:  # nodes with an effect may take long to finish
                    await self._abandon()
                waited: list[asyncio.Task[Any]] = [*self._running, watching]
                await asyncio.wait(waited, return_when=asyncio.FIRST_COMPLETED)
                if watching.done():
                    watching.result()
                for task in [task for task in self._running if task.done()]:
                    self._collect(task)
            if self._is_leaving and not self._ending:
                await self._write([])
                return False
            await self._abandon()
            await self._write([], self._ending or self._conclusion())
            return True
        finally:
            watching.cancel()
            self._cancel(effects_too=True)
            await asyncio.gather(watching, *self._running, return_exceptions=True)

    def hand_over(self) -> None:
        """Nodes with an effect may finish first, since no other server could repeat them."""
        self._is_leaving = True
        self._cancel(effects_too=False, is_handed_over=True)

    def _resume(self) -> None:
        run, found = self._run, self._ledger.found
        for state in found:
            if state.status != "running":
                self._note(state)
        for state in found:
            if state.status == "running" and self._progress.nodes[state.node].has_effect:
                self._settle(ended(state, "error", f"The server stopped while it ran. {UNKNOWN}"))
        if run.epoch > _MOST_TAKEOVERS:
            self._end(Ending("error", "The run was interrupted too often. See the server's log."))

    async def _start_the_due(self) -> bool:
        """Whether any node is running."""
        starting: list[Attempt] = []
        while self._may_start and len(self._running) + len(starting) < _MOST_AT_ONCE:
            if (node := self._progress.next_due()) is None:
                break
            if (inputs := self._progress.inputs(node.id)) is None:
                state = NodeState(node.id, node.type, "skipped", self._ledger.next_revision, now())
                self._settle(ended(state, "skipped"))
            else:
                outputs = self._progress.outputs
                starting.append(Attempt(self._ledger, node, self._call, merged(inputs), outputs))
        if starting or self._running:
            await self._write([attempt.state for attempt in starting])
        if not self._ending:  # a stop can come during the write
            self._running |= {attempt.begin(): attempt for attempt in starting}
            self._begun |= {attempt.node.id for attempt in starting}
        self._cancel_the_needless()
        return bool(self._running)

    async def _abandon(self) -> None:
        """Also the nodes that an earlier server began, and that this one never started again."""
        busy = {attempt.node.id for task, attempt in self._running.items() if not task.done()}
        for id in self._begun - self._progress.outputs.keys() - busy:
            self._begun.remove(id)
            node = self._progress.nodes[id]
            await patiently(partial(node.abandon, self._ledger.services, self._run.id))

    @property
    def _may_start(self) -> bool:
        return not self._ending and not self._is_leaving

    async def _write(self, starting: list[NodeState], ending: Ending | None = None) -> None:
        states, self._unwritten = [*self._unwritten, *starting], []
        on_disk = any(self._progress.nodes[state.node].has_effect for state in states)
        await self._ledger.write(states, on_disk, ending)

    def _collect(self, task: asyncio.Task[bytes]) -> None:
        attempt = self._running.pop(task)
        if task.cancelled() and attempt.is_handed_over:
            return
        state = attempt.outcome()
        if self._progress.size + len(state.output or b"") > _MOST_BYTES:
            cause = f"The run's outputs come to over {_MOST_BYTES:,} bytes. Make them smaller."
            ended(state, "error", cause).output = None
        self._settle(state)
        if state.status == "canceled":  # as a rule, the cause is known by now
            self._end(
                Ending("error", about(state.node, "It was broken off. Try again."), state.node)
            )

    def _settle(self, state: NodeState) -> None:
        self._unwritten.append(state)
        self._note(state)

    def _note(self, state: NodeState) -> None:
        self._progress.note(state)
        if state.status == "error":
            self._end(Ending("error", about(state.node, state.error or ""), state.node))

    def _end(self, ending: Ending) -> None:
        self._ending = self._ending or ending
        self._cancel_the_needless()

    def _cancel_the_needless(self) -> None:
        if not self._may_start:
            self._cancel(effects_too=False, is_handed_over=not self._ending)

    def _cancel(self, effects_too: bool, is_handed_over: bool = False) -> None:
        for attempt in self._running.values():
            if effects_too or not attempt.node.has_effect:
                attempt.cancel(is_handed_over)

    def _conclusion(self) -> Ending:
        nodes, outputs = self._progress.nodes, self._progress.outputs
        given = {id: outputs[id] for id in outputs if isinstance(nodes[id], OutputNode)}
        if not given:
            return Ending("error", "No output node was reached. Connect one to every branch.")
        try:
            return Ending("success", output=packed(merged(given), "The workflow's output"))
        except HandrailError as error:
            return Ending("error", str(error))

    def _heed(self, stop_reason: str | None) -> None:
        if stop_reason:
            self._end(Ending("canceled", stop_reason))
        elif now() >= self._run.deadline:
            seconds = (self._run.deadline - self._run.created_at).total_seconds()
            advice = "Raise the timeout of the workflow, or of its caller."
            self._end(Ending("error", f"The run timed out after {seconds:g} seconds. {advice}"))
        else:
            return
        self._cancel(effects_too=True)

    async def _watch(self) -> None:
        with self._ledger.services.bus.subscribe(orders_of(self._run.id)) as orders:
            while True:
                left = (self._run.deadline - now()).total_seconds()
                try:
                    async with asyncio.timeout(left if 0 < left < _LOOK_SECONDS else _LOOK_SECONDS):
                        if await orders.get() == RESEND:
                            for attempt in list(self._running.values()):
                                await attempt.resend()
                except TimeoutError:
                    pass
                self._heed(await self._ledger.stop_reason())
