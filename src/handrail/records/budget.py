"""Reserves the worst case of each attempt against the caps, and settles it afterwards."""

import time
from collections.abc import Callable
from functools import partial

from handrail.models.charges import Charge, Grant, Quote, Shortfall
from handrail.protocol.items import CapName
from handrail.protocol.messages import Usage
from handrail.protocol.settings import SpendingSettings
from handrail.records.caps import SET_PRICES, Caps, caps_of, shortfall
from handrail.records.free_use import FreeUse
from handrail.records.ledger import Account, Balance, Ledger, Posting

_SHARE = 4  # beyond the usual output, one attempt takes at most this part of what is left


class Budget:
    """One for a task and all its subagents."""

    def __init__(
        self,
        ledger: Ledger,
        task: Callable[[], str],
        max_cost: float | None,
        settings: Callable[[], SpendingSettings],
    ) -> None:
        self.free_use = FreeUse(ledger)
        self._ledger, self._task = ledger, task
        self._max_cost, self._settings = max_cost, settings

    def try_reserve(self, quote: Quote) -> Grant | Shortfall | None:
        """None if only other reservations are in the way."""
        is_local = quote.is_local
        is_free = is_local and not quote.is_priced
        account = Account(self._task(), time.strftime("%Y-%m-%d"), quote.model, is_free)
        if is_free:
            return Grant(quote.most_output, partial(self._settle, None, account, quote))
        if self._max_cost is not None and not quote.is_priced:
            return Shortfall(
                f"The price of {account.model} is unknown, so a cap in dollars cannot be kept. "
                f"Set {SET_PRICES}, or start a task without --max-cost."
            )
        caps = caps_of(self._settings(), self._max_cost, with_defaults=not is_local)
        with self._ledger.transaction():
            self._ledger.resolve_abandoned()
            output = _output_within(caps, self._balances(account), quote)
            if not isinstance(output, int):
                return output
            usd, tokens = quote.cost(quote.input_tokens, output), quote.input_tokens + output
            hold = self._ledger.hold(account, usd, tokens)
        return Grant(output, partial(self._settle, hold, account, quote))

    def _balances(self, account: Account) -> dict[CapName, Balance]:
        dollars, tokens = self._ledger.of_task(account.task)
        day, month = map(self._ledger.of_period, (account.day, account.day[:7]))
        return {"task": dollars, "day": day, "month": month, "tokens": tokens}

    def _settle(self, hold: int | None, account: Account, quote: Quote, charge: Charge) -> None:
        usage, most = charge.usage, charge.at_most
        posting = None
        if most:
            usd = quote.cost(most.input_tokens, most.output_tokens)
            posting = Posting(Usage(), _tokens(usage), _tokens(most), usd, is_resolved=False)
        elif charge.is_estimate and (tokens := _tokens(usage)):
            posting = Posting(Usage(), tokens, tokens, charge.cost_usd, is_resolved=True)
        elif usage != Usage():
            posting = Posting(usage, 0, _tokens(usage), charge.cost_usd, is_resolved=True)
        if hold:
            self._ledger.settle(hold, account, posting)
        elif posting:
            self.free_use.note(account, posting)


def _output_within(
    caps: Caps, balances: dict[CapName, Balance], quote: Quote
) -> int | Shortfall | None:
    alone = now = float("inf")  # output tokens that can be paid for, without and with the holds
    for name, cap in caps.items():
        balance = balances[name]
        left = cap - balance.settled - balance.unresolved
        if name == "tokens":
            fixed, rate = (0.0, 0.0) if quote.is_priced else (float(quote.input_tokens), 1.0)
        else:
            fixed, rate = quote.cost(quote.input_tokens, 0) or 0.0, quote.cost(0, 1) or 0.0
        needed = fixed + rate * quote.fewest_output
        # What has no price may cost anything, so it does not start once a cap is used up.
        if left < needed if needed else left <= 0 and not quote.is_priced:
            return shortfall(name, cap, balance, needed)
        if rate:
            alone = min(alone, (left - fixed) / rate)
            now = min(now, (left - balance.reserved - fixed) / rate)
        elif fixed and fixed > left - balance.reserved:
            now = -1
    usual = int(min(alone, quote.usual_output))
    return None if now < usual else int(min(quote.most_output, max(usual, now / _SHARE)))


def _tokens(usage: Usage) -> int:
    return usage.input_tokens + usage.output_tokens
