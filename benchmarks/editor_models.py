"""What a turn costs with a `vscode:` model that answers at once: python benchmarks/editor_models.py

It needs code-server and chromium, as the end-to-end tests do.
"""

import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.neighbour_models import Neighbour, offer, text, tool_call
from support.project import HANDRAIL, Project
from support.scripted_model import ScriptedModel
from support.stand_in_window import StandInWindow, called, editor_model
from support.vscode_chat import ChatView
from support.vscode_driver import open_window
from support.vscode_server import Profile

from handrail.models.providers import LOCAL_SERVERS

TURNS = 100
SETTLING_SECONDS = 15  # a new window keeps the machine busy for a while
PATHS = [f"{number}.txt" for number in range(TURNS)]


def report(label: str, project: Project, model: str, milliseconds) -> None:
    result = project.run(options=["--model", model])
    assert result["status"] == "done", result["reason"]
    gaps = sorted(later - earlier for earlier, later in itertools.pairwise(milliseconds()))
    median, slow = statistics.median(gaps), gaps[int(len(gaps) * 0.95)]
    print(f"{label}: median {median:.1f} ms a turn, 95th percentile {slow:.1f}")


def engine_alone(project: Project) -> None:
    def reply(_request):
        times.append(1000 * time.perf_counter())
        return [called("read_file", path=PATHS[len(times) - 1])]

    times: list[float] = []
    window = StandInWindow(project, editor_model("able"))
    window.play(*[reply] * TURNS)
    report("the engine alone", project, "vscode:acme/able", lambda: times)
    window.close()


def through_vs_code(project: Project, folder: Path) -> None:
    profile = Profile(folder, {"security.workspace.trust.enabled": False})
    profile.add_neighbour()
    subprocess.run([HANDRAIL, "vscode", "install", "--editor", profile.program], check=True)
    neighbour = Neighbour(project, offer("able"))
    neighbour.play(*([tool_call("read_file", path=path)] for path in PATHS), [text("Done.")])
    with open_window(profile, project.env) as window:
        window.open_folder(project.root)
        ChatView(window).open()
        time.sleep(SETTLING_SECONDS)
        report(
            "through VS Code",
            project,
            "vscode:neighbour/able",
            lambda: [request["at"] for request in neighbour.noted("requests")],
        )


def main(folder: Path) -> None:
    project = Project(folder, ScriptedModel())
    project.env |= dict.fromkeys(["OLLAMA_HOST", *LOCAL_SERVERS], project.model.url)
    for path in PATHS:
        project.write(path, "a line of an ordinary length, as code has them\n" * 10)
    try:
        engine_alone(project)
        through_vs_code(project, folder / "vscode")
    finally:
        project.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(Path(scratch).resolve())
