"""Times what the ledger adds to a step: one reservation and its settlement.

Usage: .venv/bin/python benchmarks/ledger.py
"""

import asyncio
import os
import tempfile
import time
from statistics import mean, median

from handrail.host.settings import LiveSettings
from handrail.models.charges import Charge, Grant, Quote
from handrail.protocol.messages import Usage
from handrail.records.budget import Budget
from handrail.records.ledger import Ledger

STEPS = 5000
CHARGE = Charge(Usage(100, 0, 10), 0.00045)


async def step_times(is_local: bool) -> list[float]:
    price = None if is_local else 3e-6
    quote, times = Quote("a:b", is_local, 5000, price, price, 256, 16_384, 128_000), []
    with tempfile.TemporaryDirectory() as folder:
        live = LiveSettings(os.path.join(folder, "config.toml"))
        budget = Budget(Ledger(folder), lambda: "t", None, lambda: live.current().spending)
        for _ in range(STEPS):
            began = time.perf_counter()
            grant = budget.try_reserve(quote)
            assert isinstance(grant, Grant)
            grant.settle(CHARGE)
            times.append((time.perf_counter() - began) * 1000)
    return times


def main() -> None:
    print("| Milliseconds | First step, new ledger | Median | Mean |\n|---|--:|--:|--:|")
    for name, is_local in (("local model", True), ("paid model", False)):
        first, *later = asyncio.run(step_times(is_local))
        print(f"| {name} | {first:.2f} | {median(later):.3f} | {mean(later):.3f} |")


if __name__ == "__main__":
    main()
