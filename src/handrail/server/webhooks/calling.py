"""A run that somebody waits for. When they stop waiting it is canceled, and spends no more."""

import asyncio

from handrail.server.access import Actor
from handrail.server.services import Services
from handrail.server.workflows.control import start_run, stop_run
from handrail.server.workflows.tables import Trigger, Workflow
from handrail.server.workflows.values import Call


class Calling:
    """For `async with`, around all the time that the caller is connected."""

    def __init__(self, services: Services, actor: Actor, trigger: Trigger) -> None:
        self.services, self.actor, self._trigger = services, actor, trigger
        self._starts: list[asyncio.Task[str]] = []

    async def start(self, workflow: Workflow, call: Call, seconds: float | None = None) -> str:
        starting = start_run(self.services, self.actor, workflow, call, self._trigger, seconds)
        self._starts.append(task := asyncio.create_task(starting))
        return await asyncio.shield(task)  # or a run could begin whose id nobody has

    async def __aenter__(self) -> "Calling":
        return self

    async def __aexit__(self, *_: object) -> None:
        for run_id in await asyncio.gather(*self._starts, return_exceptions=True):
            # Runs outlast a restart of the server.
            if isinstance(run_id, str) and not self.services.stopping.is_set():
                await stop_run(self.services, run_id, "The caller has gone away.")
