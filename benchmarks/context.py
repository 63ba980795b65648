"""What context costs in a repository of 50,000 files: python benchmarks/context.py"""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from handrail.rpc.client import connect

FILES = 50_000
ROUNDS = 15
WORDS = ("invoice", "parser", "account", "router", "cache", "report", "session", "upload")
PROMPT = "Why does the InvoiceParser in package_7 drop the last line of an upload? See report_4221."
QUERIES = ("", "i", "invoice_432", "package_7/part_3", "p7p3inv", "nothing like it")
SOURCE = "".join(f"def scale_{n}(value):\n    return value * {n}\n\n\n" for n in range(10))


def build(root: Path, count: int = FILES) -> list[Path]:
    files = [
        root / f"package_{n // 1000}" / f"part_{n // 50 % 20}" / f"{WORDS[n % 8]}_{n}.py"
        for n in range(count)
    ]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(SOURCE)
    (root / "AGENTS.md").write_text("Run the tests before you finish.\n" * 50)
    git = ["git", "-c", "user.name=B", "-c", "user.email=b@example.invalid", "-c", "gc.auto=0"]
    for command in ("init -q", "add -A", "commit -qm start"):
        subprocess.run([*git, *command.split()], cwd=root, check=True)
    for file in files[:5]:
        file.write_text(SOURCE * 40)
    return files


def editor_state(files: list[Path]) -> dict[str, object]:
    tabs = [str(file) for file in files[::5000]]
    problem = {"line": 1, "severity": "error", "message": "Name is not defined"}
    diagnostics = [{"path": tab, **problem} for tab in tabs * 10]
    return {
        "active_file": tabs[0],
        "cursor_line": 800,
        "open_tabs": tabs,
        "diagnostics": diagnostics,
    }


def measure(name: str, work: Callable[[], object], engine: psutil.Process, rounds: int) -> None:
    before, times = sum(engine.cpu_times()[:4]), []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1000)
    cpu = (sum(engine.cpu_times()[:4]) - before) * 1000 / rounds
    print(f"{name:32} {statistics.median(times):7.1f} {max(times):7.1f} {cpu:7.1f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary, "project").resolve()
        request = {"prompt": PROMPT, "folders": [str(root)], "editor": editor_state(build(root))}
        client = connect(str(root), {**os.environ, "HANDRAIL_HOME": f"{temporary}/home"})
        engine = psutil.Process(client.status["pid"])

        def preview() -> None:
            text = client.call("context/preview", {**request, "trusted": True})["text"]
            assert "<diff>" in text and "report_4221.py" in text and "<missing>" not in text

        try:
            print(f"{'milliseconds':32} {'median':>7} {'worst':>7} {'CPU':>7}")
            measure("context, with the first scan", preview, engine, 1)
            measure("context", preview, engine, ROUNDS)
            for query in QUERIES:
                params = {"query": query, "folders": [str(root)]}
                measure(
                    f"find {query!r}",
                    lambda p=params: client.call("context/find", p),
                    engine,
                    ROUNDS,
                )
        finally:
            client.stop_engine()


if __name__ == "__main__":
    main()
