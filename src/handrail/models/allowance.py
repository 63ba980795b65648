"""The output limit of one attempt: within the model's maximum, the window and the budget."""

from handrail.protocol.settings import ModelSettings

UNKNOWN_WINDOW = 128_000
_WIDELY_ACCEPTED = 8192  # servers refuse a limit above the model's maximum
_USUAL = 16_384
_FEWEST = 256
_FEWEST_WITH_THINKING = 2048


class Allowance:
    def __init__(
        self, facts: ModelSettings, is_always_sent: bool, thinking_budget: int, room: int | None
    ) -> None:
        highest = facts.max_output_tokens or _WIDELY_ACCEPTED
        self._is_always_sent = is_always_sent
        self._sendable = highest if room is None else max(1, min(highest, room))
        without_limit = facts.max_output_tokens or facts.context_window or UNKNOWN_WINDOW
        self.most = self._sendable if is_always_sent else without_limit
        # A change of the thinking budget would void the provider's cache, so it is put off.
        self.usual = min(self.most, self._sendable, max(_USUAL, thinking_budget * 4 // 3 + 1))
        self.fewest = min(self.usual, _FEWEST_WITH_THINKING if thinking_budget else _FEWEST)

    def limit(self, granted: int) -> int | None:
        """What to send, once `granted` tokens are paid for."""
        is_needed = self._is_always_sent or granted < self.most
        return min(granted, self._sendable) if is_needed else None
