# /// script
# requires-python = ">=3.11"
# dependencies = ["matplotlib==3.10.*"]
# ///
"""Draws a race's results. Usage: scripts/uv run benchmarks/chart.py race.json PICTURE.png"""

import json
import sys
from pathlib import Path
from statistics import median

import matplotlib.pyplot as plt

AGENTS = {"pi": "pi", "codex": "Codex", "handrail": "Handrail"}  # from the bottom up
COLOURS = ("#9aa0a6", "#9aa0a6", "#1a66c2")
PANELS = {  # title: scenario, measure, factor
    "Cold start, ms": ("hello", "to first request s", 1000),
    "Start with a running engine, ms": ("again", "answer to next request s", 1000),
    "Search, read, edit and test, ms": ("fix", "wall s", 1000),
    "200 steps: median step, ms": ("long", "step median ms", 1),
    "200 steps: CPU, s": ("long", "cpu s", 1),
    "200 steps: peak memory, MB": ("long", "peak RSS MB", 1),
    "First request, kB": ("hello", "first request kB", 1),
    "Search in 50,000 files, ms": ("bigrepo", "search s", 1000),
    "200 MB of output, ms": ("flood", "wall s", 1000),
}

source, picture = sys.argv[1:]
results = json.loads(Path(source).read_text())["results"]
figure, grid = plt.subplots(3, 3, figsize=(10, 4.6), layout="constrained")
for axes, (title, (scenario, measure, factor)) in zip(grid.flat, PANELS.items(), strict=True):
    values = [median(run[measure] for run in results[scenario][a]) * factor for a in AGENTS]
    bars = axes.barh(list(AGENTS.values()), values, color=COLOURS)
    axes.bar_label(bars, fmt=lambda value: f"{value:.{0 if value >= 10 else 1}f}", padding=3)
    axes.set_title(title, loc="left", fontsize=10, fontweight="bold")
    axes.set(xticks=[], xlim=(0, max(values) * 1.2), frame_on=False)
    axes.tick_params(length=0)
figure.supxlabel("Medians, with a scripted model that answers at once. Shorter is better.", size=9)
figure.savefig(picture, dpi=110, metadata={"Software": None})
