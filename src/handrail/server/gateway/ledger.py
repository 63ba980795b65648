"""Reserves the worst case of each request in the database, and settles it afterwards."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import bindparam, delete, insert, update

from handrail.models.charges import Charge, Quote
from handrail.server.database import new_id, now
from handrail.server.gateway import spending
from handrail.server.gateway.allotment import output_within
from handrail.server.gateway.catalog import Payer
from handrail.server.gateway.tables import Hold
from handrail.server.services import Services

T = TypeVar("T")

_LEASE = timedelta(seconds=60)
_UPKEEP_SECONDS = 10
_POLL_SECONDS = 0.1  # the requests in the way may be on another node
_HOLD = insert(Hold)
_CHARGED = (Hold.org_id, Hold.month, Hold.user_id, Hold.model, Hold.usd)
_RELEASE = delete(Hold).where(Hold.id == bindparam("id")).returning(*_CHARGED)
_log = logging.getLogger(__name__)


class Reservation(NamedTuple):
    id: str
    quote: Quote
    output_tokens: int


class Ledger:
    """One for each node. Its writes are tasks of their own, so no cancellation cuts one short."""

    def __init__(self, services: Services) -> None:
        self._db = services.db
        self._in_flight: set[str] = set()
        self._writes: set[asyncio.Task[Any]] = set()

    async def reserve(self, payer: Payer, quote: Quote) -> Reservation:
        """Waits while other requests hold what is left. Raises Refusal if too little is."""
        while True:
            attempt = self._write(self._try_reserve(payer, quote))
            try:
                if reservation := await asyncio.shield(attempt):
                    return reservation
            except asyncio.CancelledError:
                self._write(self._give_back(attempt))
                raise
            await asyncio.sleep(_POLL_SECONDS)

    def settle(self, reservation: Reservation, charge: Charge) -> asyncio.Task[None]:
        """To be called once, however the request ends."""
        return self._write(self._release(reservation, spending.of(charge, reservation.quote)))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self._tend()
        upkeep = asyncio.create_task(self._keep_tending())
        try:
            yield
        finally:
            upkeep.cancel()
            await asyncio.wait([upkeep, *self._writes])

    async def _try_reserve(self, payer: Payer, quote: Quote) -> Reservation | None:
        month, output = spending.this_month(), quote.most_output
        async with self._db.engine.begin() as db:
            if standings := await spending.locked_standings(db, payer, month):
                if (within := output_within(standings, quote)) is None:
                    return None
                output = within
            reservation = Reservation(new_id(), quote, output)
            hold = {
                "id": reservation.id,
                "org_id": payer.org_id,
                "month": month,
                "user_id": payer.user_id,
                "model": quote.model,
                "usd": quote.cost(quote.input_tokens, output),
                "expires_at": now() + _LEASE,
            }
            await db.execute(_HOLD, hold)
        self._in_flight.add(reservation.id)
        return reservation

    async def _give_back(self, attempt: asyncio.Task[Reservation | None]) -> None:
        await asyncio.wait([attempt])
        if not attempt.exception() and (reservation := attempt.result()):
            await self._release(reservation, None)

    async def _release(self, reservation: Reservation, amounts: spending.Amounts | None) -> None:
        self._in_flight.discard(reservation.id)  # should the write fail, the hold expires
        try:
            async with self._db.engine.begin() as db:
                # A hold that is gone has expired, and has been charged in full.
                hold = (await db.execute(_RELEASE, {"id": reservation.id})).first()
                if hold and amounts:
                    await spending.add(db, hold, amounts)
        except Exception:
            _log.exception("A request could not be settled, and will count at its worst case")

    async def _tend(self) -> None:
        """What a dead node had reserved may have been spent."""
        async with self._db.engine.begin() as db:
            mine = Hold.id.in_(list(self._in_flight))
            await db.execute(update(Hold).where(mine).values(expires_at=now() + _LEASE))
        async with self._db.engine.begin() as db:
            expired = delete(Hold).where(Hold.expires_at < now()).returning(*_CHARGED)
            for hold in (await db.execute(expired)).all():
                await spending.add(db, hold, spending.abandoned(hold.usd))

    async def _keep_tending(self) -> None:
        while True:
            await asyncio.sleep(_UPKEEP_SECONDS)
            try:
                await asyncio.shield(self._write(self._tend()))
            except Exception:
                _log.exception("The reservations could not be renewed")

    def _write(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._writes.add(task)
        task.add_done_callback(self._writes.discard)
        return task
