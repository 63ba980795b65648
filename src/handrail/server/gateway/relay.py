"""One request through the gateway: reserved, passed on in the provider's format, and settled."""

import asyncio
import math
import time

import msgspec
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from handrail.models import transport
from handrail.models.allowance import Allowance
from handrail.models.estimate import BYTES_A_TOKEN
from handrail.models.exchange import ADDED_BY_PROVIDERS, MOST_TOKENS_AN_IMAGE
from handrail.models.failures import Failure
from handrail.models.providers import RELAYED_HEADER
from handrail.models.wires import wire_of
from handrail.models.wires.base import Prompt
from handrail.protocol.messages import Usage
from handrail.server.errors import Refusal
from handrail.server.gateway.bodies import Asked
from handrail.server.gateway.catalog import TeamModel
from handrail.server.gateway.ledger import Ledger
from handrail.server.gateway.tap import Tap, masked
from handrail.server.gateway.upstream import ADMINS_FAULTS, Answered
from handrail.server.services import Services

_WAIT_SECONDS = 2  # for other requests that hold the rest of a budget
_NO_PROMPT = Prompt("", (), None, "")


class Relay(Response):
    """The work is done while it is being sent, so that a client who leaves ends it at any point."""

    def __init__(self, services: Services, model: TeamModel, asked: Asked) -> None:
        super().__init__()
        self._ledger, self._model = services.the(Ledger), model
        self._body, self._size, self._images = asked
        self._endpoint = model.endpoint(services)
        self._wire = wire_of(self._endpoint.provider)
        self.codec = self._wire.request(model.profile, _NO_PROMPT)
        self._is_streaming = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        work = asyncio.create_task(self._relay(scope, receive, send))
        leaving = asyncio.ensure_future(receive())  # the body is read, so this is all that can come
        try:
            await asyncio.wait([work, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            leaving.cancel()
            if work.cancel():
                await asyncio.wait([work])
        if not work.cancelled():
            work.result()

    async def _relay(self, scope: Scope, receive: Receive, send: Send) -> None:
        body, meter = self._body, self._model.meter
        allowance = Allowance(meter.facts(), bool(body.limit), body.thinking_budget, body.limit)
        most_input = self._size + ADDED_BY_PROVIDERS + self._images * MOST_TOKENS_AN_IMAGE
        quote = meter.quote(most_input, allowance)
        reservation = await self._ledger.reserve(self._model.payer, quote, _WAIT_SECONDS)
        tap, began = Tap(self._endpoint, self._wire), time.monotonic()
        reserved: Usage | None = Usage(quote.input_tokens, 0, reservation.output_tokens)
        try:
            body.finish(allowance.limit(reservation.output_tokens), self.codec)
            await self._pass_on(tap, send)
        except Failure as failure:
            reserved = None if failure.is_unbilled else reserved
            if self._is_streaming:  # the client sees that the reply is not complete
                await send({"type": "http.response.body"})
            else:
                await self._answer_to(failure)(scope, receive, send)
        finally:
            seconds = time.monotonic() - began
            charge = meter.charge(tap.draft, reserved, seconds, lambda: self._size // BYTES_A_TOKEN)
            self._ledger.settle(reservation, charge)

    async def _pass_on(self, tap: Tap, send: Send) -> None:
        document = msgspec.json.encode(self._body)
        async with transport.opened(self._endpoint, "POST", self.codec.path, document) as transfer:
            # Never the provider's own type: its HTML would be served as ours.
            kind = (
                b"application/x-ndjson" if self._wire.one_event_to_a_line else b"text/event-stream"
            )
            headers = [(b"content-type", kind), (b"x-accel-buffering", b"no")]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            self._is_streaming = True
            while not tap.is_over:
                if events := tap.passed(await transfer.read()):
                    await send({"type": "http.response.body", "body": events, "more_body": True})
        await send({"type": "http.response.body"})

    def _answer_to(self, failure: Failure) -> Response:
        """What the client can act on, such as an overflow, stays in the provider's own words."""
        if isinstance(failure, Answered):
            if failure.status >= 400 and failure.kind not in ADMINS_FAULTS:
                headers = {RELAYED_HEADER: "1"}
                if failure.wait is not None and math.isfinite(failure.wait):
                    headers["Retry-After"] = str(math.ceil(failure.wait))
                said = masked(self._endpoint, failure.body)
                return Response(said, failure.status, headers, "application/json")
        elif failure.kind != "fatal":
            status = 502 if failure.is_unbilled else 504
            return Refusal(status, failure.sentence(self._endpoint)).response()
        return Refusal(424, str(failure.final(self._endpoint)), "provider").response()
