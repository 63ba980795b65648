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

SIZES = (5000, 50_000)  # steps; the figures are those of the last tenth
CHARGE = Charge(Usage(100, 0, 10), 0.000045)  # so that all steps stay under the default cap


async def step_times(is_local: bool, steps: int) -> list[float]:
    price = None if is_local else 3e-6
    quote, times = Quote("a:b", is_local, 5000, price, price, 256, 16_384, 128_000), []
    with tempfile.TemporaryDirectory() as folder:
        live = LiveSettings(os.path.join(folder, "config.toml"))
        budget = Budget(Ledger(folder), lambda: "t", None, lambda: live.current().spending)
        for _ in range(steps):
            began = time.perf_counter()
            grant = budget.try_reserve(quote)
            assert isinstance(grant, Grant)
            grant.settle(CHARGE)
            times.append((time.perf_counter() - began) * 1000)
    return times


def main() -> None:
    print("| Milliseconds | First step, new ledger | Median | Mean |\n|---|--:|--:|--:|")
    for name, is_local in (("local model", True), ("paid model", False)):
        for steps in SIZES:
            times = asyncio.run(step_times(is_local, steps))
            last = times[-steps // 10 :]
            figures = f"{times[0]:.2f} | {median(last):.3f} | {mean(last):.3f}"
            print(f"| {name}, {steps:,} steps | {figures} |")


if __name__ == "__main__":
    main()
