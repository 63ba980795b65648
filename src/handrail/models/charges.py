"""What an attempt may cost before it is made, and what it did cost."""

from collections.abc import Callable

from msgspec import Struct

from handrail.protocol.items import CapName
from handrail.protocol.messages import Usage


class Quote(Struct, frozen=True):
    model: str
    is_local: bool
    input_tokens: int  # an upper bound
    input_price: float | None  # US dollars a token, at the dearest rate that can apply
    output_price: float | None
    fewest_output: int  # a shorter limit is of no use
    usual_output: int  # worth waiting for
    most_output: int

    @property
    def is_priced(self) -> bool:
        return self.input_price is not None and self.output_price is not None

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        return input_tokens * self.input_price + output_tokens * self.output_price


class Charge(Struct, frozen=True):
    usage: Usage = Usage()
    cost_usd: float | None = 0.0
    # Set if the provider gave no final count. The two above are then estimates.
    at_most: Usage | None = None
    is_estimate: bool = False  # the provider never counts, so there is nothing more to learn


class Grant(Struct, frozen=True):
    output_tokens: int
    settle: Callable[[Charge], None]  # to be called once, however the attempt ends


class Shortfall(Struct, frozen=True):
    """A cap leaves no room for the attempt."""

    reason: str
    cap: CapName | None = None
    raise_to: float | None = None
