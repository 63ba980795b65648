"""The editor bridge against its targets, in a real window: python benchmarks/bridge.py

It needs code-server and chromium, as the end-to-end tests do.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.editor_bridge import EditorCommand
from support.project import HANDRAIL, Project
from support.scripted_model import ScriptedModel
from support.vscode_driver import Window, open_window
from support.vscode_server import Profile

PROCESSES, REQUESTS, ROUNDS = 40, 5000, 3
SETTLING_SECONDS = 15  # a new window keeps the machine busy for a while


def seconds(editor: EditorCommand, *arguments: str, stdin: bytes = b"") -> float:
    began = time.perf_counter()
    done = editor.run(*arguments, stdin=stdin)
    assert done.returncode == 0, done.stderr or done.stdout[-500:]
    return time.perf_counter() - began


def time_eval(editor: EditorCommand, label: str) -> None:
    time.sleep(SETTLING_SECONDS)
    arguments = ("eval", "--code", "return vscode.version")
    times = [1000 * seconds(editor, *arguments) for _ in range(PROCESSES)]
    median, best = statistics.median(times), min(times)
    print(f"eval process, {label}: median {median:.0f} ms, best {best:.0f} (target: under 80)")


def time_rpc(editor: EditorCommand, label: str, code: str) -> None:
    requests = ({"op": "eval", "code": code, "input": number} for number in range(REQUESTS))
    lines = "\n".join(map(json.dumps, requests)).encode()
    rate = REQUESTS / statistics.median(seconds(editor, "rpc", stdin=lines) for _ in range(ROUNDS))
    print(f"rpc, {label}: {rate:,.0f} requests a second (target: 1,000)")


def main(folder: Path) -> None:
    project = Project(folder, ScriptedModel())
    editor = EditorCommand(project)
    settings = {"handrail.bridge.enabled": True, "security.workspace.trust.enabled": False}
    profile = Profile(folder / "vscode", settings)
    subprocess.run([HANDRAIL, "vscode", "install", "--editor", profile.program], check=True)
    with open_window(profile, project.env) as window:
        window.open_folder(project.root)
        window.wait_for(editor.records, "the bridge")
        time_eval(editor, "one window")
        time_rpc(editor, "a number", "input + 1")
        time_rpc(editor, "an object", "return { input, version: vscode.version }")
        Window(window.page.context.new_page(), window.page.url.partition("?")[0]).open_folder(None)
        window.wait_for(lambda: len(editor.records()) == 2, "the second bridge")
        time_eval(editor, "two windows, from outside their terminals")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(Path(scratch).resolve())
