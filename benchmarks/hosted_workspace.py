"""What a hosted agent's tools cost, through a real server whose model answers at once.

    python benchmarks/hosted_workspace.py [--calls N] [--files N ...]

A figure is the time from a reply that makes a call to the request that holds its result.
"""

import argparse
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.abilities import HostedAgent
from support.scripted_model import ScriptedModel, call
from support.team import Team

CALLS = {
    "recall (no workspace)": lambda n: call("recall", query=f"word{n}"),
    "write_file": lambda n: call("write_file", path=f"new/{n}.txt", content="old\n" * 100),
    "read_file": lambda n: call("read_file", path=f"new/{n}.txt"),
    "edit_file": lambda n: call(
        "edit_file", path=f"new/{n}.txt", old_text="old", new_text="newer", replace_all=True
    ),
    "list_files": lambda n: call("list_files", path="new"),
    "search_files": lambda n: call("search_files", pattern=f"^line {n}$"),
    "run": lambda n: call("run", command=f"echo {n}"),
}


def milliseconds(agent, make, count):
    times = []

    def noting_the_time(step):
        return lambda _: times.append(time.perf_counter()) or step

    agent.use(*map(noting_the_time, [*map(make, range(count)), "Done."]))
    if failed := [item for item in agent.chat.items("tool") if item["status"] != "done"]:
        sys.exit(f"A call failed: {failed[0]}")
    return [1000 * (later - earlier) for earlier, later in pairwise(times)]


def measure(calls, files):
    with tempfile.TemporaryDirectory() as folder, Team(Path(folder)) as team:
        agent = HostedAgent(team.organization(), ScriptedModel())
        agent.run(f"mkdir old; for n in $(seq {files}); do echo line $n >old/$n.txt; done")
        print(f"{f'ms, {files:,} files':24}{'best':>8}{'median':>8}{'worst':>8}")
        for name, make in CALLS.items():
            figures = milliseconds(agent, make, calls)
            row = (min(figures), statistics.median(figures), max(figures))
            print(f"{name:24}" + "".join(f"{ms:8.1f}" for ms in row))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=30)
    parser.add_argument("--files", type=int, nargs="+", default=[1000, 10_000])
    given = parser.parse_args()
    for files in given.files:
        measure(given.calls, files)
