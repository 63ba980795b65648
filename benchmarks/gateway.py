"""Times what the team server's gateway adds to a model request, on SQLite and on Postgres.

Both budgets are set and plans are on, which is the slowest way through. Requests follow each other
at once, so each also competes with the settling of the one before.

Usage: .venv/bin/python benchmarks/gateway.py [REPEATS]
"""

import json
import sys
import tempfile
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles

from yarl import URL

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from models.server import Answer, Server
from models.vendors import chat
from support.postgres import Postgres
from support.stripe_mock import Stripe
from support.team import Team
from support.team_models import chat_path, chat_request, enable_model, set_budgets, settled_usage

REPEATS = int(sys.argv[1]) if len(sys.argv) > 1 else 300
WARM_UP = 20
TARGET_MS = 10
SOURCE = '    if name == "x":\n        return compute(name, 12)  # a comment\n' * 32
REPLY = Answer(chat("The tests pass now.", [("read_file", '{"path": "a.py"}')]).chunks)


def request_of(messages: int) -> bytes:
    history = [
        {"role": "tool", "tool_call_id": f"c{n}", "content": SOURCE} for n in range(messages)
    ]
    return json.dumps(chat_request(messages=history)).encode()


def milliseconds(connection: HTTPConnection, path: str, body: bytes, key: str) -> float:
    began = time.perf_counter()
    connection.request("POST", path, body, {"Authorization": f"Bearer {key}"})
    reply = connection.getresponse().read()
    elapsed = time.perf_counter() - began
    assert reply.endswith(b"[DONE]\n\n"), reply
    return elapsed * 1000


def added(team: Team, body: bytes) -> list[float]:
    with closing(Server()) as upstream:
        org = team.organization()
        enable_model(org, upstream.url, input_price=3, output_price=15, context_window=1_000_000)
        set_budgets(org, organization=10_000, member=1000)
        key = org.member.key

        def series(url: str, path: str) -> list[float]:
            connection, times = HTTPConnection("127.0.0.1", URL(url).port), []
            for _ in range(WARM_UP + REPEATS):
                upstream.play(REPLY)
                upstream.requests.clear()
                times.append(milliseconds(connection, path, body, key))
            return times[WARM_UP:]

        direct = median(series(upstream.url, "/chat/completions"))
        through = series(team.url, chat_path(org))
        assert settled_usage(org, org.member, WARM_UP + REPEATS)["unresolved_requests"] == 0
        return [each - direct for each in through]


def main() -> int:
    medians = []
    print("| Database | Request | Added, median (ms) | 95th percentile |\n|---|---|---|---|")
    with closing(Postgres(syncs=True)) as postgres, closing(Stripe()) as stripe:
        for name, database in (("SQLite", None), ("Postgres", postgres.new_database())):
            with (
                tempfile.TemporaryDirectory() as folder,
                Team(Path(folder), database, **stripe.options) as team,
            ):
                for body in (request_of(1), request_of(400)):
                    times = added(team, body)
                    medians.append(median(times))
                    size, slow = f"{len(body) / 1000:,.0f} kB", quantiles(times, n=20)[-1]
                    print(f"| {name} | {size} | {medians[-1]:.1f} | {slow:.1f} |", flush=True)
    return int(max(medians) >= TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
