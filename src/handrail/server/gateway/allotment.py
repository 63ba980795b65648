"""How much output the budgets leave room for."""

from collections.abc import Sequence
from typing import NamedTuple

from handrail.models.charges import Quote
from handrail.protocol.money import dollars
from handrail.server.errors import Refusal

_SHARE = 4  # beyond the usual output, one request takes at most this part of what is left


class Standing(NamedTuple):
    """Of one budget, in US dollars."""

    whose: str
    budget: float
    spent: float
    held: float


def output_within(standings: Sequence[Standing], quote: Quote) -> int | None:
    """None if only requests in flight are in the way."""
    fixed, rate = quote.cost(quote.input_tokens, 0), quote.cost(0, 1)
    if fixed is None or rate is None:
        raise Refusal(
            402,
            f"The price of {quote.model} is unknown, so a budget cannot be kept. Ask an admin to "
            "set its price in the portal, or choose another model.",
            "price_unknown",
        )
    needed = fixed + rate * quote.fewest_output
    if not needed:
        return quote.most_output
    tightest = min(standings, key=lambda standing: standing.budget - standing.spent)
    alone = tightest.budget - tightest.spent - fixed
    if alone + fixed < needed:
        raise _used_up(tightest, needed)
    free = min(standing.budget - standing.spent - standing.held for standing in standings) - fixed
    if not rate:
        return quote.most_output if free >= 0 else None
    usual = int(min(alone / rate, quote.usual_output))
    if free / rate < usual:
        return None
    return int(min(quote.most_output, max(usual, free / rate / _SHARE)))


def _used_up(standing: Standing, needed: float) -> Refusal:
    left = max(0.0, standing.budget - standing.spent)
    return Refusal(
        402,
        f"{standing.whose} monthly budget of {dollars(standing.budget)} has {dollars(left)} left, "
        f"and this request may cost {dollars(needed)} or more. Ask an admin to raise the budget in "
        "the portal, or wait for the next month.",
        "budget",
    )
