"""What recall costs with 0 to 10,000 accepted facts: python benchmarks/memory.py"""

import os
import random
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from handrail.policy.privacy import Privacy
from handrail.records.memory.book import Book
from handrail.records.memory.passages import Checkout
from handrail.rpc.client import Client, connect
from handrail.store.store import Store

ROUNDS = 30
FILES = 200
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtv" for vowel in "aiou"]
WORDS = [first + second + "x" for first in SYLLABLES for second in SYLLABLES]
FREQUENCIES = [1 / rank for rank in range(1, len(WORDS) + 1)]  # as in natural language
PROMPT = " ".join(WORDS[:400:10])


def fill(state: Path, root: Path, number: int) -> None:
    store, chance = Store(str(state)), random.Random(1)
    privacy = Privacy((str(root),), (), (), lambda _: "")
    book, checkout = Book(store), Checkout(str(root), privacy, lambda _: None)
    with store.transaction():
        for n in range(number):
            text = " ".join(chance.choices(WORDS, FREQUENCIES, k=15))
            book.add(text, [checkout.cite_path(f"module_{n % FILES}.py", 100, 110)])
    store.close()


def timed(client: Client, method: str, params: dict[str, object]) -> str:
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        client.call(method, params)
        times.append((time.perf_counter() - start) * 1000)
    return f"{statistics.median(times):9.1f}"


def measure(number: int) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        root, home = Path(temporary, "project").resolve(), Path(temporary, "home")
        root.mkdir()
        for n in range(FILES):
            (root / f"module_{n}.py").write_text("".join(f"v{i} = {n}\n" for i in range(400)))
        client = connect(str(root), {**os.environ, "HANDRAIL_HOME": str(home)})
        try:
            fill(next(home.glob("workspaces/*/engine.json")).parent, root, number)
            message = {"prompt": PROMPT, "folders": [str(root)], "ide_context": False}
            recalled = client.call("context/preview", message)["text"].count("<memory ")
            read = partial(timed, client, "inspect/read")
            times = [
                timed(client, "context/preview", message),
                read({"inspector": "memory"}),
                read({"inspector": "memory", "search": "absent"}),
            ]
            print(f"{number:9,} {recalled:9}", *times)
        finally:
            client.stop_engine()


if __name__ == "__main__":
    print("Median milliseconds, as a client sees them.")
    print(*(f"{name:>9}" for name in ("facts", "recalled", "context", "page", "search")))
    for facts in (0, 100, 1000, 10_000):
        measure(facts)
