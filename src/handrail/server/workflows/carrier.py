"""The runs that this server is running."""

import asyncio
import logging
from contextlib import suppress

from prometheus_client import Gauge

from handrail.server.background import Tasks
from handrail.server.durable import outside_workflow
from handrail.server.errors import SERVER_FAILED
from handrail.server.services import Services
from handrail.server.workflows.execution import Execution
from handrail.server.workflows.ledger import Ending, Ledger, Lost, take

_LEAVING_SECONDS = 5
_RUNNING = Gauge("handrail_running_workflows", "Runs of workflows that this node is running")
log = logging.getLogger(__name__)


class Carrier:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._executions: set[Execution] = set()
        self._carrying = Tasks()
        self._is_leaving = False
        _RUNNING.set_function(lambda: len(self._executions))

    async def carry(self, run_id: str) -> None:
        """Returns once the run is over or another server's.

        It is cancelled if this server leaves, which keeps the run pending in DBOS.
        """
        await self._carrying.keep(outside_workflow(self._carry(run_id)))

    async def leave(self) -> None:
        self._is_leaving = True
        for execution in self._executions:
            execution.hand_over()
        if self._carrying:
            await asyncio.wait(self._carrying, timeout=_LEAVING_SECONDS)
        for task in self._carrying:
            task.cancel()
        if self._carrying:
            await asyncio.wait(self._carrying, timeout=1)

    async def _carry(self, run_id: str) -> None:
        ledger = await take(self._services, run_id)
        with suppress(Lost):
            if ledger and not await self._finished(ledger):
                raise asyncio.CancelledError

    async def _finished(self, ledger: Ledger) -> bool:
        execution = None
        try:
            self._executions.add(execution := Execution(ledger))
            if self._is_leaving:
                execution.hand_over()
            return await execution.run()
        except Lost:
            raise
        except Exception:  # or it would count as running for ever
            log.exception("Run %s failed", ledger.run.id)
            await ledger.write([], False, Ending("error", SERVER_FAILED))
            return True
        finally:
            self._executions -= {execution}
