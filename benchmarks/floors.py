"""Where the race's slowest rows spend their time, and what no tuning of Handrail could remove.

Usage: .venv/bin/python benchmarks/floors.py
The start is profiled with `-X importtime`. Each figure is the median of several runs.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parent / "race"))

from agents import Handrail
from model import Answer
from scenarios import PROJECT, big_repository, startup
from trial import Trial

from handrail.host import ripgrep

RUNS = 15
IMPORT = re.compile(r"import time: +(\d+) \| +\d+ \| +(\S+)")


class Plain(Handrail):
    program = Path(sys.executable).with_name("handrail")


class Profiled(Plain):
    def configure(self) -> dict[str, str]:
        return {**super().configure(), "PYTHONPROFILEIMPORTTIME": "1"}


def milliseconds(argv: Sequence[str], folder: Path) -> float:
    times = []
    for _ in range(RUNS):
        began = time.perf_counter()
        subprocess.run(argv, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        times.append((time.perf_counter() - began) * 1000)
    return median(times)


def import_times(log: Path) -> Counter[str]:
    """Empties the log. What Python imports by itself comes first, and is part of its start."""
    times: Counter[str] = Counter()
    for microseconds, name in IMPORT.findall(log.read_text().partition("| site\n")[2]):
        times["own modules" if name.startswith("handrail") else "libraries"] += int(microseconds)
    log.write_text("")
    return times


def profile_of_the_start(work: Path) -> dict[str, float]:
    trial = Trial(Plain, work, work / "logs", timeout=60)
    trial.prepare(PROJECT)
    whole = median(startup(trial.play([Answer()])) for _ in range(RUNS)) * 1000
    runs = []
    for number in range(RUNS):
        trial.agent, trial.logs = Profiled, work / f"profile-{number}"
        trial.play([Answer()])
        logs = {"CLI": trial.logs.glob("*.output.txt"), "engine": trial.home.rglob("engine.log")}
        runs.append(
            {
                f"The {process}'s imports: {kind}": microseconds / 1000
                for process, (log,) in logs.items()
                for kind, microseconds in sorted(import_times(log).items())
            }
        )
    python = milliseconds([sys.executable, "-c", "import os; os._exit(0)"], work)
    parts = {"Python starts, twice": 2 * python}
    parts |= {name: median(run[name] for run in runs) for name in runs[0]}
    parts["Settings, history, git, context and the request"] = whole - sum(parts.values())
    return parts | {"Cold start, in all": whole}


with tempfile.TemporaryDirectory() as folder:
    work = Path(folder).resolve()
    figures = profile_of_the_start(work)
    big = big_repository(work)
    os.sync()
    search = [ripgrep.program(), "--no-config", "rare_needle", "."]
    figures["ripgrep alone, in 50,000 files"] = milliseconds(search, big)
    flood = ["sh", "-c", "sh flood.sh | cat"]
    figures["200 MB of output alone, through a pipe"] = milliseconds(flood, work / "trial/repo")
print("| | ms |\n|---|--:|")
for name, value in figures.items():
    print(f"| {name} | {value:.0f} |")
