"""The README, followed without root, in an empty home, with only the system's own programs.

The system's Python is often older than a developer's, and has faults of its own.
"""

import os
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.manual import PAGES
from support.project import Project
from support.scripted_model import ScriptedModel
from support.vscode_packages import TO_THE_INDEX, commit_checkout

from handrail.models.providers import LOCAL_SERVERS

pytestmark = [pytest.mark.on_demand, pytest.mark.timeout(900)]

NOBODY = 65534
IS_ROOT = os.geteuid() == 0
UNPRIVILEGED = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if IS_ROOT else {}
README = "".join(PAGES["README.md"].blocks("sh")).splitlines()


def readme(start):
    (line,) = (line for line in README if line.startswith(start))
    return line.partition("#")[0]


@pytest.fixture(scope="module")
def shell():
    """Runs a line in a fresh clone, and gives what it printed."""

    def run(line):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        done = subprocess.run(line, shell=True, cwd=clone.root, env=env, **options, **UNPRIVILEGED)
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        return done.stdout + done.stderr

    # Not under pytest's folder, which only its owner can enter.
    with tempfile.TemporaryDirectory() as folder, socket.socket() as reserved:
        clone = Project(Path(folder).resolve(), ScriptedModel())
        clone.model.close()
        commit_checkout(clone)
        if IS_ROOT:
            subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", folder], check=True)
        reserved.bind(("127.0.0.1", 0))
        refusing = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        home = clone.env["HOME"]
        env = {"HOME": home, "TMPDIR": folder, "PATH": f"{home}/.local/bin:{os.defpath}"}
        env |= TO_THE_INDEX | dict.fromkeys(["OLLAMA_HOST", *LOCAL_SERVERS], refusing)
        yield run


@pytest.fixture(scope="module")
def released(shell):
    shell("scripts/release")


def test_the_two_commands(shell):
    assert "all 3 tests pass" in shell(readme("scripts/handrail demo"))
    sample = "tests/commands tests/secrets tests/manual tests/engine/test_access.py"
    assert " passed" in shell(f"{readme('scripts/test')} {sample}")
    assert shell("git status --porcelain") == ""


@pytest.mark.parametrize("source", [".", "dist/*/*.whl", "dist/*/*.tar.gz", "git+file://$PWD"])
def test_an_install_runs_the_demo_and_carries_the_extension(shell, released, source):
    shell(readme("scripts/uv tool install").replace(" . ", f" {source} "))
    try:
        assert "all 3 tests pass" in shell("cd && handrail demo")
        shell(
            "cd && handrail vscode install --vsix-only out.vsix && python3 -m zipfile -t out.vsix"
        )
    finally:
        shell("scripts/uv tool uninstall handrail")
