"""What the ranking's index costs: python benchmarks/index.py [FOLDER]

With no folder, it makes 5,000 and then 50,000 files, as context.py does.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from context import FILES, PROMPT, build

from handrail.context.index.searching import search
from handrail.context.words import words_in
from handrail.rpc.client import Client, connect, new_command_id


def update(client: Client, root: Path) -> tuple[float, float]:
    """The seconds and peak megabytes of the process that follows a task."""
    task = {"prompt": PROMPT, "folders": [str(root)], "access": "read-only", "trusted": True}
    client.call("task/start", {"command_id": new_command_id(), **task})
    engine, builder, peak = psutil.Process(client.status["pid"]), None, 0
    while builder is None:
        with suppress(psutil.Error):
            children = (each for each in engine.children() if "building" in str(each.cmdline()))
            builder = next(children, None)
        time.sleep(0.01)
    start = time.perf_counter()
    with suppress(psutil.Error):
        while rss := builder.memory_info().rss:
            peak = max(peak, rss)
            time.sleep(0.01)
    return time.perf_counter() - start, peak / 10**6


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def measure(files: int | None) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from support.scripted_model import ScriptedModel

    with tempfile.TemporaryDirectory() as temporary:
        root = Path(sys.argv[1] if sys.argv[1:] else f"{temporary}/project").resolve()
        if files:
            print(f"{len(build(root, files)):,} files")
        model, home = ScriptedModel(), Path(temporary, "home")
        env = {"HANDRAIL_MODEL": "openai-compatible:scripted", "HANDRAIL_BASE_URL": model.url}
        client = connect(str(root), {**os.environ, **env, "HANDRAIL_HOME": str(home)})
        try:
            for name in ("first update", "second", "third"):
                seconds, peak = update(client, root)
                (file,) = home.glob("workspaces/*/index/*.db")
                size = file.stat().st_size / 10**6
                print(f"{name:14}{seconds:6.1f} s, {peak:.0f} MB of memory, {size:.0f} MB on disk")
            words = words_in(PROMPT)
            times = [milliseconds(lambda: search(str(file), words)) for _ in range(15)]
            print(f"a search      {statistics.median(times):6.1f} ms")
        finally:
            client.stop_engine()
            model.close()


if __name__ == "__main__":
    for size in [None] if sys.argv[1:] else [FILES // 10, FILES]:
        measure(size)
