"""A conversation in one wire format: the growing request, and single attempts to get a reply."""

from handrail.models import transport
from handrail.models.draft import Draft
from handrail.models.endpoint import Endpoint
from handrail.models.events import Events
from handrail.models.failures import Failure
from handrail.models.history import History
from handrail.models.profile import Profile
from handrail.models.wires.base import Prompt, Wire
from handrail.protocol.messages import Image, Message, Text, ToolResult, UserMessage

ADDED_BY_PROVIDERS = 1000  # tokens: their own words on tool use, and the chat template
MOST_TOKENS_AN_IMAGE = 12_000


class Exchange:
    def __init__(self, endpoint: Endpoint, wire: Wire, profile: Profile, prompt: Prompt) -> None:
        self._endpoint, self._wire = endpoint, wire
        self.request = wire.request(profile, prompt)
        sees_images = profile.facts().images is not False
        self._history = History(profile.id, sees_images, wire.images_in_results)
        self._user_parts: list[Text | Image] = []
        self._correction = ADDED_BY_PROVIDERS  # from bytes to tokens

    def most_input_tokens(self) -> int:
        """The provider's count of the last request, and a token for each byte since."""
        self._end_user_turn()
        return self.request.size() + self._correction

    def _learn_count(self, draft: Draft) -> None:
        if draft.usage.input_tokens:  # with the output, since hidden reasoning may be read again
            counted = draft.usage.input_tokens + draft.usage.output_tokens
            self._correction = counted - self.request.size()

    def add(self, message: Message) -> None:
        for adapted in self._history.adapt(message):
            if isinstance(adapted, UserMessage):
                # Held back to be joined: many chat templates refuse two user turns in a row.
                self._user_parts += adapted.parts
            else:
                self._end_user_turn()
                self._add(adapted)

    async def attempt(self, draft: Draft, limit: int | None) -> None:
        """Fill the draft with a whole reply, or raise Failure."""
        self._end_user_turn()
        events, reader = Events(self._wire.one_event_to_a_line), self._wire.reader(draft)
        understood = False

        def read(event: bytes) -> None:
            nonlocal understood
            try:
                reader.read(event)
            except (ValueError, RecursionError) as error:
                if understood or event.startswith(b"{"):
                    raise Failure("bad_reply", f"sent a broken event ({error})") from None
                raise Failure("fatal", "does not speak this API. Check the address") from None
            understood = True

        def feed(chunk: bytes) -> bool:
            for event in events.feed(chunk):
                read(event)
                if draft.closed:
                    break
            return draft.closed

        await transport.stream(self._endpoint, self.request.path, self.request.body(limit), feed)
        if not draft.closed:
            for event in events.rest():
                read(event)
        if draft.stop is None:
            raise Failure("transient", "ended the stream before the reply was complete")
        self._learn_count(draft)

    def _add(self, message: Message) -> None:
        self.request.add(message)
        for part in message.images if isinstance(message, ToolResult) else message.parts:
            if isinstance(part, Image):
                self._correction += MOST_TOKENS_AN_IMAGE - len(part.data) * 4 // 3

    def _end_user_turn(self) -> None:
        if self._user_parts:
            self._add(UserMessage(self._user_parts))
            self._user_parts = []
