"""Coverage-guided fuzzing of the parsers. A finding goes into tests/fuzz/test_findings.py."""

import subprocess
import sys
from pathlib import Path

import pytest
from fuzz.targets import SEEDS

pytestmark = pytest.mark.on_demand

RUNS = {"command": 10_000, "chat_page": 20_000}  # they are much slower than the others


@pytest.mark.timeout(1200)
@pytest.mark.parametrize("name", SEEDS)
def test_no_input_breaks_the_parser(name, tmp_path):
    runs = RUNS.get(name, 100_000)
    command = [sys.executable, "-m", "fuzz.campaign", name, tmp_path, "-seed=1", f"-runs={runs}"]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True)
    said = done.stdout.decode(errors="replace")[-3000:] + done.stderr.decode()[-3000:]
    assert done.returncode == 0 and f"Done {runs} runs" in said, said
