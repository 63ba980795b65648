"""What the team server adds to a workflow for each node. The target is under 30 ms.

Usage: .venv/bin/python benchmarks/workflows.py [--runs 10] [sqlite] [postgres]

A run is timed from the request that starts it to the end of its stream, and all of that counts as
overhead. Its nodes are templates, `echo` models and conditions in turn, and it is called with 60 KB
of context. A chain runs them one after another, and a wide graph side by side.
"""

import argparse
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.postgres import Postgres
from support.team import Org, Team
from support.workflows import END, START, Flow, graph, node, statuses, text

TARGET_MS = 30
DATABASES = ["sqlite", "postgres"]
VARIABLES = {
    "languageId": "python",
    "files": [{"path": f"file{n}.py", "text": "print('hello')\n" * 200} for n in range(20)],
}


def workers(count: int) -> list[tuple[dict[str, Any], str]]:
    """Each node, with its name in a path."""
    made = []
    for number in range(count):
        id = f"n{number}"
        kinds = [
            (text(id, "{{ user_prompt }} in {{ variables.languageId }}"), id),
            (node(id, "llm_call", prompt="{{ user_prompt }}"), id),
            (node(id, "if_node", condition='user_prompt contains "Fix"'), f"{id}:true"),
        ]
        made.append(kinds[number % len(kinds)])
    return made


def shaped(shape: str, count: int) -> dict[str, Any]:
    nodes, names = zip(*workers(count - 2), strict=True)
    middles = [" ".join(names)] if shape == "chain" else names
    paths = (f"start {middle} end" for middle in middles)
    built: dict[str, Any] = graph([START, *nodes, END | {"template": "{{ user_prompt }}"}], *paths)
    return built


def measure(org: Org, shape: str, count: int, runs: int) -> list[float]:
    flow, times = Flow(org, shaped(shape, count)), []
    for _ in range(runs + 1):
        began = time.perf_counter()
        result = flow.run("Fix the bug", variables=VARIABLES)
        times.append((time.perf_counter() - began) * 1000)
        assert list(statuses(result).values()) == ["success"] * count, result.get("error")
    return times[1:]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("databases", nargs="*", metavar="|".join(DATABASES))
    arguments = parser.parse_args()
    if unknown := set(arguments.databases) - set(DATABASES):
        parser.error(f"unknown database: {', '.join(unknown)}")
    print("| Database | Graph | Nodes | Run, median | A node, median | A node, worst run |")
    print("|---|---|---|---|---|---|")
    highest = 0.0
    for database in arguments.databases or DATABASES:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            url = None
            if database == "postgres":
                stack.callback((postgres := Postgres(syncs=True)).close)
                url = postgres.new_database()
            org = stack.enter_context(Team(folder, url, workflow_calls=10**6)).organization()
            for shape, count in [(shape, n) for shape in ("chain", "wide") for n in (20, 200)]:
                times = measure(org, shape, count, arguments.runs)
                run = median(times)
                figures = f"{run:.0f} ms | {run / count:.1f} ms | {max(times) / count:.1f} ms"
                print(f"| {database} | {shape} | {count} | {figures} |", flush=True)
                highest = max(highest, run / count)
    return highest >= TARGET_MS


if __name__ == "__main__":
    sys.exit(main())
