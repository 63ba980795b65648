"""Times what an MCP server costs a task, with mcp-server-time and with servers of two sizes.

Usage: .venv/bin/python benchmarks/mcp_calls.py
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
from features import step_times

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.mcp_setup import Servers
from support.project import Project
from support.scripted_model import ScriptedModel, call

REPEATS = 15
SIZES = [(15, 1000), (150, 10_000)]  # tools of a server, and lines of a result


def idle_task(project: Project) -> float:
    began = time.perf_counter()
    project.run("Done.")
    return (time.perf_counter() - began) * 1000


def measure(project: Project) -> dict[str, float]:
    def fresh_engine() -> psutil.Process:
        project.connect().stop_engine()
        return psutil.Process(project.connect().status["pid"])

    def idle(label: str) -> dict[str, float]:
        times = [idle_task(project) for _ in range(REPEATS)]
        megabytes = engine.memory_info().rss / 10**6
        return {
            f"Task with no call, {label} (ms)": median(times),
            f"Engine, {label} (MB)": megabytes,
        }

    engine = fresh_engine()
    rows = idle("no server")
    servers = Servers(project)
    servers.configure("time", {"command": str(Path(sys.executable).with_name("mcp-server-time"))})
    assert servers.check()["time"]["state"] == "ready"
    engine = fresh_engine()
    rows |= idle("server unused")
    now = call("mcp__time__get_current_time", timezone="UTC")
    first, *later = step_times(project, [now] * REPEATS)
    assert all("UTC" in result for result in project.model.results)
    rows |= {"First call (ms)": first, "Later call (ms)": median(later)}
    rows |= idle("server used")
    for tools, lines in SIZES:
        servers.add("sized", *(f"tool_{n}" for n in range(tools)))
        assert servers.check()["sized"]["state"] == "ready"
        rows |= idle(f"{tools} tools")
        _, *times = step_times(project, [call("mcp__sized__tool_0", lines=lines)] * REPEATS)
        assert "line 0" in project.model.results[-1], project.model.results[-1]
        rows[f"Call that gives {lines:,} lines (ms)"] = median(times)
    return rows


def main() -> None:
    model = ScriptedModel()
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder).resolve(), model)
        try:
            rows = measure(project)
        finally:
            project.close()
            model.close()
    print("| Measure | Value |\n|---|--:|")
    for name, value in rows.items():
        print(f"| {name} | {value:.1f} |")


if __name__ == "__main__":
    main()
