"""Gets a reply whatever it takes: retries, and doing without what the server turns out to lack."""

import asyncio
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import structs

from handrail.models import transport
from handrail.models.allowance import Allowance
from handrail.models.draft import Draft
from handrail.models.endpoint import Endpoint
from handrail.models.estimate import fixed_tokens, message_tokens
from handrail.models.exchange import Exchange
from handrail.models.failures import RETRIED, Failure, Kind
from handrail.models.history import without_echo
from handrail.models.meter import Meter
from handrail.models.patience import Patience
from handrail.models.port import Listener, Reply
from handrail.models.profile import Profile
from handrail.models.wires.base import Prompt, Wire
from handrail.protocol.messages import AssistantMessage, Message, ToolSpec, Usage

if TYPE_CHECKING:
    from handrail.models.text_tools import TextTools


class HttpConversation:
    def __init__(
        self, endpoint: Endpoint, wire: Wire, profile: Profile, meter: Meter, prompt: Prompt
    ) -> None:
        self._endpoint, self._wire, self._profile, self._meter = endpoint, wire, profile, meter
        effort, self._notices = profile.effort_for(prompt.effort)
        self._prompt = structs.replace(prompt, effort=effort)
        self._messages: list[Message] = []
        self._conceded: set[Kind] = set()
        self._has_replied = False
        self._start_exchange()

    def add(self, message: Message) -> None:
        self._messages.append(message)
        self._pass_on(message)

    def restart(self, tools: Sequence[ToolSpec]) -> None:
        self._prompt, self._messages = structs.replace(self._prompt, tools=tools), []
        self._conceded.discard("stale_reasoning")
        self._start_exchange()

    async def reply(
        self, listener: Listener, room: int | None = None, outlasts_outages: bool = True
    ) -> Reply:
        while self._notices:
            listener.notice(self._notices.pop(0))
        await self._meter.ready()
        endpoint, patience, cause = self._endpoint, Patience(self._endpoint, outlasts_outages), ""
        may_reconnect = True
        while True:
            parser = self._text_tools.parser(listener.text) if self._text_tools else None
            draft = Draft(parser.feed if parser else listener.text, listener.reasoning)
            try:
                await self._attempt(draft, listener, room)
                break
            except Failure as failure:
                if failure.kind == "stale_connection" and may_reconnect:
                    may_reconnect = False
                    continue
                if concession := self._concede(failure.kind):
                    listener.retrying(f"{failure.sentence(endpoint)} {concession}")
                    continue
                is_outage = outlasts_outages and self._is_outage(failure, draft)
                if not is_outage and failure.kind not in RETRIED:
                    raise failure.final(endpoint) from None
                wait, notice = patience.after(failure, is_outage)
                cause, may_reconnect = failure.sentence(endpoint), True
            if notice:
                listener.waiting(notice)
            await asyncio.sleep(wait)
        self._has_replied = True
        transport.answered.add(endpoint.url)
        if cause:
            listener.recovered(f"{cause} Retry {patience.retries} worked.")
        if parser:
            parser.finish(draft)
        message = AssistantMessage(draft.parts(), self._profile.id)
        return Reply(message, draft.stop or "end", draft.usage, tuple(draft.images))

    def _is_outage(self, failure: Failure, draft: Draft) -> bool:
        """A reply that keeps breaking off is paid for each time, so it is not waited out."""
        if failure.kind == "bad_reply" or draft.has_text:
            return False
        if failure.kind == "not_running":  # before a task, the user may have stopped it on purpose
            return self._has_replied
        has_answered = self._endpoint.url in transport.answered
        return failure.kind == "rate_limit" or (failure.kind in RETRIED and has_answered)

    async def _attempt(self, draft: Draft, listener: Listener, room: int | None) -> None:
        exchange, request = self._exchange, self._exchange.request
        is_always_sent = request.needs_limit or bool(self._profile.chosen.max_output_tokens)
        allowance = Allowance(self._meter.facts(), is_always_sent, request.thinking_budget, room)
        quote = self._meter.quote(exchange.most_input_tokens(), allowance)
        grant = await listener.reserve(quote)
        began, is_unbilled = time.monotonic(), False
        try:
            await exchange.attempt(draft, allowance.limit(grant.output_tokens))
        except Failure as failure:
            is_unbilled = failure.is_unbilled
            raise
        finally:
            reserved = None if is_unbilled else Usage(quote.input_tokens, 0, grant.output_tokens)
            seconds = time.monotonic() - began
            charge = self._meter.charge(draft, reserved, seconds, self._input_tokens)
            grant.settle(charge)
            if charge.usage != Usage() or charge.at_most:
                listener.spent(charge.usage, charge.cost_usd)

    def _input_tokens(self) -> int:
        prompt = self._prompt
        return fixed_tokens(prompt.system, prompt.tools) + sum(map(message_tokens, self._messages))

    def _concede(self, kind: Kind) -> str | None:
        """Leave out what the server refused, once, and say what changed."""
        if kind in self._conceded:
            return None
        if kind == "no_tools" and self._profile.chosen.tools is None:
            self._learn(tools="text")
            concession = "Trying again with tool calls written as text."
        elif kind == "bad_image" or (kind == "no_images" and self._profile.chosen.images is None):
            chosen = structs.replace(self._profile.chosen, images=False)
            self._profile = structs.replace(self._profile, chosen=chosen)
            concession = "Trying again without images."
        elif kind == "no_summaries":
            self._prompt = structs.replace(self._prompt, summaries=False)
            concession = "Trying again without summaries of the reasoning."
        elif kind == "stale_reasoning":
            self._messages = [
                without_echo(m) if isinstance(m, AssistantMessage) else m for m in self._messages
            ]
            concession = "Trying again without the model's earlier reasoning."
        else:
            return None
        self._conceded.add(kind)
        self._start_exchange()
        return concession

    def _learn(self, **facts: object) -> None:
        reported = structs.replace(self._profile.reported, **facts)
        self._profile = structs.replace(self._profile, reported=reported)

    def _start_exchange(self) -> None:
        facts, prompt = self._profile.facts(), self._prompt
        self._text_tools: TextTools | None = None
        if facts.tools == "text":
            from handrail.models import text_tools

            self._text_tools = text_tools.TextTools(prompt.tools, bool(facts.constrained))
            prompt = self._text_tools.prompt(prompt)
        self._exchange = Exchange(self._endpoint, self._wire, self._profile, prompt)
        for message in self._messages:
            self._pass_on(message)

    def _pass_on(self, message: Message) -> None:
        self._exchange.add(self._text_tools.as_text(message) if self._text_tools else message)
