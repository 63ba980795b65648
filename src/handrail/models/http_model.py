"""A model behind an HTTP API."""

from collections.abc import Sequence

from handrail.models.conversation import HttpConversation
from handrail.models.endpoint import Endpoint
from handrail.models.failures import Failure
from handrail.models.meter import Meter
from handrail.models.port import Caller, Conversation
from handrail.models.profile import Profile, chosen_for, profile_of
from handrail.models.wires import wire_of
from handrail.models.wires.base import Prompt
from handrail.protocol.messages import Effort, ModelInfo, ToolSpec


class HttpModel:
    def __init__(self, endpoint: Endpoint, profile: Profile, meter: Meter) -> None:
        self._endpoint, self._profile, self._meter = endpoint, profile, meter
        self._info: ModelInfo | None = None

    @classmethod
    async def open(cls, endpoint: Endpoint, name: str, caller: Caller) -> "HttpModel":
        chosen = chosen_for(endpoint, name, caller.settings)
        try:
            reported = await wire_of(endpoint.provider).describe(endpoint, name, chosen)
        except Failure as failure:
            raise failure.final(endpoint) from None
        profile = profile_of(endpoint, name, reported, caller.settings)
        meter = Meter(profile)
        meter.find_card(endpoint, caller.cache_folder)
        return cls(endpoint, profile, meter)

    @property
    def info(self) -> ModelInfo:
        """Prices that were not cached are here before the first request."""
        return self._info or self._profile.info(self._meter.card)

    async def ready(self) -> None:
        await self._meter.ready()
        self._info = self.info  # each step asks for it several times

    def converse(
        self, system: str, tools: Sequence[ToolSpec], effort: Effort | None, cache_key: str
    ) -> Conversation:
        wire, prompt = wire_of(self._endpoint.provider), Prompt(system, tools, effort, cache_key)
        return HttpConversation(self._endpoint, wire, self._profile, self._meter, prompt)
