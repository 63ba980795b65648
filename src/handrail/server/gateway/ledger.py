"""Reserves the worst case of each request in the database, and settles it afterwards."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, TypeVar

from handrail.models.charges import Charge, Quote
from handrail.server.background import Tasks, every
from handrail.server.errors import Refusal
from handrail.server.gateway import holds, spending
from handrail.server.gateway.catalog import Payer
from handrail.server.gateway.holds import Reservation
from handrail.server.gateway.spending import Amounts
from handrail.server.services import Services

T = TypeVar("T")

_UPKEEP_SECONDS = 10
_POLL_SECONDS = 0.1  # the requests in the way may be on another node
_GATHERING_SECONDS = 0.05
_log = logging.getLogger(__name__)


class Ledger:
    """One for each node. Its writes are tasks of their own, so no cancellation cuts one short."""

    def __init__(self, services: Services) -> None:
        self._transact = services.db.shortcuts.hurried
        self._ended: dict[str, Amounts | None] = {}
        self._in_flight: set[str] = set()
        self._writes = Tasks()

    async def reserve(self, payer: Payer, quote: Quote, seconds: float = math.inf) -> Reservation:
        """Waits while other requests hold what is left. Raises Refusal if too little is."""
        deadline = time.monotonic() + seconds
        while True:
            attempt = self._write(self._try_reserve(payer, quote))
            try:
                if reservation := await asyncio.shield(attempt):
                    return reservation
            except asyncio.CancelledError:
                self._write(self._give_back(attempt))
                raise
            if time.monotonic() > deadline:
                message = "Other requests have reserved what is left of the budget. Try again."
                raise Refusal(429, message, "reserved", {"Retry-After": "2"})
            await asyncio.sleep(_POLL_SECONDS)

    def settle(self, reservation: Reservation, charge: Charge) -> None:
        """To be called once, however the request ends."""
        self._release(reservation, spending.of(charge, reservation.quote))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self._tend()
        upkeep = asyncio.create_task(self._keep_tending())
        try:
            yield
        finally:
            upkeep.cancel()
            while self._writes:
                await asyncio.wait(self._writes)

    async def _try_reserve(self, payer: Payer, quote: Quote) -> Reservation | None:
        if reservation := await self._transact(partial(holds.reserve, payer, quote)):
            self._in_flight.add(reservation.id)
        return reservation

    async def _give_back(self, attempt: asyncio.Task[Reservation | None]) -> None:
        await asyncio.wait([attempt])
        if not attempt.exception() and (reservation := attempt.result()):
            self._release(reservation, None)

    def _release(self, reservation: Reservation, amounts: Amounts | None) -> None:
        if not self._ended:
            self._write(self._record_ended())
        self._ended[reservation.id] = amounts

    async def _record_ended(self) -> None:
        """A moment later, so that an agent's next request need not wait for this."""
        await asyncio.sleep(_GATHERING_SECONDS)
        ended, self._ended = self._ended, {}
        self._in_flight -= ended.keys()  # should the write fail, the holds expire
        try:
            await self._transact(partial(holds.settle, ended))
        except Exception:
            _log.exception("Requests could not be settled, and will count at their worst case")

    async def _tend(self) -> None:
        await self._transact(partial(holds.renew, list(self._in_flight)))
        await self._transact(holds.settle_expired)

    async def _keep_tending(self) -> None:
        complaint = "The reservations could not be renewed"
        await every(_UPKEEP_SECONDS, lambda: asyncio.shield(self._write(self._tend())), complaint)

    def _write(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        return self._writes.keep(asyncio.create_task(work))
