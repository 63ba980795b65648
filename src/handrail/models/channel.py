"""A model that is reached through another program, not over HTTP, and counts no tokens."""

from collections.abc import Callable, Sequence
from typing import Protocol

from msgspec import Struct, structs

from handrail.models.allowance import Allowance
from handrail.models.charges import Charge
from handrail.models.draft import Draft
from handrail.models.estimate import fixed_tokens, message_tokens, text_tokens
from handrail.models.history import History
from handrail.models.meter import Meter
from handrail.models.port import Conversation, Listener, Reply, UnavailableError
from handrail.models.prices import cost
from handrail.models.profile import Profile
from handrail.models.text_tools import TextTools
from handrail.models.wires.base import Prompt
from handrail.protocol.messages import AssistantMessage, Effort, Message, ModelInfo, ToolSpec, Usage
from handrail.protocol.settings import ModelSettings, Settings

_ATTEMPTS = 3


class Request(Struct, frozen=True):
    """In the text tool mode there are no tools: calls and results are text in the messages."""

    prompt: Prompt  # its `cache_key` is the chat
    messages: Sequence[Message]  # all of them; two of the user's may follow each other
    notice: Callable[[str], None]  # tells the user something


class Channel(Protocol):
    async def answer(self, request: Request, draft: Draft) -> None:
        """Write the reply into the draft as it comes. Cancel it to stop.

        OutageError pauses the task, ContextOverflowError compacts it, and ModelError fails it.
        """


class TryAgain(Exception):
    """What was written is void, and another attempt may work. The argument is the cause."""


def channel_profile(model: str, reported: ModelSettings, settings: Settings) -> Profile:
    """Never local: nobody knows where the other program sends a request."""
    # It has no name, so what a family of models can do through its own API is not assumed.
    return Profile(model, "", False, reported, settings.models.get(model) or ModelSettings())


class ChannelModel:
    def __init__(
        self, profile: Profile, channel: Channel, text_mode: type[TextTools] = TextTools
    ) -> None:
        self._profile, self._channel, self._text_mode = profile, channel, text_mode
        self._info = profile.info(None)

    @property
    def info(self) -> ModelInfo:
        return self._info

    async def ready(self) -> None:
        pass

    def converse(
        self, system: str, tools: Sequence[ToolSpec], effort: Effort | None, cache_key: str
    ) -> Conversation:
        prompt = Prompt(system, tools, effort, cache_key)
        return ChannelConversation(self._profile, self._channel, self._text_mode, prompt)


class ChannelConversation:
    def __init__(
        self, profile: Profile, channel: Channel, text_mode: type[TextTools], prompt: Prompt
    ) -> None:
        self._text_mode = text_mode
        self._model, self._channel, self._meter = profile.id, channel, Meter(profile)
        effort, self._notices = profile.effort_for(prompt.effort)
        self._given = structs.replace(prompt, effort=effort)
        self.restart(prompt.tools)

    def restart(self, tools: Sequence[ToolSpec]) -> None:
        facts, prompt = self._meter.facts(), structs.replace(self._given, tools=tools)
        self._text_tools = (
            self._text_mode(tools, constrained=False) if facts.tools == "text" else None
        )
        self._prompt = self._text_tools.prompt(prompt) if self._text_tools else prompt
        self._history = History(self._model, bool(facts.images), images_in_results=False)
        self._messages: list[Message] = []
        self._tokens = fixed_tokens(self._prompt.system, self._prompt.tools)

    def add(self, message: Message) -> None:
        written = self._text_tools.as_text(message) if self._text_tools else message
        for adapted in self._history.adapt(written):
            self._messages.append(adapted)
            self._tokens += message_tokens(adapted)

    async def reply(
        self, listener: Listener, room: int | None = None, outlasts_outages: bool = True
    ) -> Reply:
        while self._notices:
            listener.notice(self._notices.pop(0))
        attempts = 0
        while True:
            attempts += 1
            try:
                return await self._attempt(listener, room)
            except TryAgain as cause:
                if attempts == _ATTEMPTS:
                    advice = "Try again later, or choose another model."
                    raise UnavailableError(str(cause), advice) from None
                listener.retrying(f"{cause} Trying again.")

    async def _attempt(self, listener: Listener, room: int | None) -> Reply:
        parser = self._text_tools.parser(listener.text) if self._text_tools else None
        draft = Draft(parser.feed if parser else listener.text, listener.reasoning)
        facts = self._meter.facts()
        quote = self._meter.quote(self._tokens, Allowance(facts, True, 0, room))
        # No output limit can be passed on, so a budget must cover the usual reply in full.
        grant = await listener.reserve(structs.replace(quote, fewest_output=quote.usual_output))
        try:
            await self._channel.answer(
                Request(self._prompt, self._messages, listener.notice), draft
            )
            draft.stop = draft.stop or "end"
        finally:
            written = sum(text_tokens(block.name + block.text) for block in draft.blocks.values())
            usage = Usage(self._tokens, 0, written) if written or draft.stop else Usage()
            charge = Charge(usage, cost(facts, usage, 0), is_estimate=True)
            grant.settle(charge)
            if usage != Usage():
                listener.spent(usage, charge.cost_usd, is_estimate=True)
        if parser:
            parser.finish(draft)
        message = AssistantMessage(draft.parts(), self._model)
        # Without usage: the window takes that for a count, and corrects its own estimate by it.
        return Reply(message, draft.stop, Usage(), tuple(draft.images))
