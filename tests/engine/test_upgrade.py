"""The installed package is replaced while a task runs."""

import json
import shutil
import subprocess
import sys

import psutil
import pytest
from support.processes import alive
from support.project import HANDRAIL, wait_until
from support.scripted_model import Say, call

import handrail
from handrail.cli import exits
from handrail.protocol.errors import HandrailError

UPGRADED = "Handrail was upgraded or removed while it ran."
TOKEN = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
SLOW = "echo $$ > ../pid; until [ -e ../go ]; do sleep 0.02; done; echo once >> made; cat ../token"


class Installation:
    def __init__(self, project):
        self._package = project.root.parent / "site" / "handrail"
        shutil.copytree(handrail.__path__[0], self._package)
        project.env["PYTHONPATH"] = str(self._package.parent)

    def remove(self):
        shutil.rmtree(self._package)

    def upgrade(self):
        """To a build whose modules cannot work with the old ones."""
        shutil.rmtree(self._package, ignore_errors=True)
        cached = shutil.ignore_patterns("__pycache__")
        shutil.copytree(handrail.__path__[0], self._package, ignore=cached)
        for file in self._package.rglob("*.py"):
            file.write_bytes(file.read_bytes().replace(b"displayable", b"fit_to_show"))


@pytest.fixture
def installed(project):
    project.write("a.py", "x = 1\n")
    project.write("../token", TOKEN)
    return Installation(project)


def wait_for_the_slow_call(project, engine):
    """Until the engine has noticed that it is slow, and has loaded the last of what ends it."""
    wait_until(lambda: any("distance/metrics" in m.path for m in engine.memory_maps()))
    return int(wait_until(lambda: project.read("../pid")))


def resume(project):
    done = project.cli("tasks", "resume", "--json", "--access", "full")
    assert done.returncode == 0, done.stderr
    (log,) = project.home.glob("workspaces/*/engine.log")
    assert log.read_text() == ""


@pytest.mark.skipif(not psutil.LINUX, reason="it reads the engine's memory maps")
@pytest.mark.parametrize("change", ["upgrade", "remove"])
def test_a_running_command_is_recorded_and_the_new_build_does_the_rest(
    project, model, installed, change
):
    edit = call("edit_file", path="a.py", old_text="1", new_text="2")
    model.play([call("run", command=SLOW), edit])
    command = [HANDRAIL, "run", "--json", "--access", "full", "Do it."]
    with subprocess.Popen(
        command, cwd=project.root, env=project.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as run:
        model.wait_for_requests(1)
        (endpoint,) = project.home.glob("workspaces/*/engine.json")
        engine = psutil.Process(json.loads(endpoint.read_text())["pid"])
        wait_for_the_slow_call(project, engine)
        getattr(installed, change)()
        project.write("../go", "")
        result = json.loads(run.communicate()[0].splitlines()[-1])
    assert run.returncode == exits.PAUSED and UPGRADED in result["reason"]
    assert [file["path"] for file in result["files"]] == ["made"]
    assert project.read("a.py") == b"x = 1\n"

    installed.upgrade()
    resume(project)
    assert (project.read("made"), project.read("a.py")) == (b"once\n", b"x = 2\n")
    assert "[exit 0]" in model.results[0] and TOKEN not in model.results[0]
    assert not alive([engine.pid])


@pytest.mark.skipif(not psutil.LINUX, reason="it reads the engine's memory maps")
def test_a_running_command_can_still_be_stopped(project, installed):
    task = project.start(call("run", command=SLOW))
    shell = wait_for_the_slow_call(project, psutil.Process(task.client.status["pid"]))
    installed.remove()
    task.stop()
    assert task.result()["status"] == "cancelled" and not alive([shell])


def test_calls_that_come_after_the_upgrade_are_left_to_the_new_build(
    project, model, installed, hold
):
    calls = [call("git", action="status"), call("write_file", path="new", content="text")]
    task = project.start(Say("Next", calls, hold=hold))
    task.wait_for("answer")
    installed.upgrade()
    hold.set()
    result = task.result()
    assert result["status"] == "paused" and UPGRADED in result["reason"]
    with pytest.raises(HandrailError, match=UPGRADED):
        project.start(client=task.client)
    resume(project)
    assert project.read("new") == b"text" and len(model.requests) == 2


def test_a_library_that_was_upgraded_alone_is_not_mixed(tmp_path):
    (library := tmp_path / "library").mkdir()
    for name in ("__init__", "early", "late"):
        (library / f"{name}.py").touch()
    script = (
        "import os, handrail.installation; handrail.installation.guard_imports();"
        "import library.early; os.utime(library.__file__, (1, 1)); import library.late"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert UPGRADED.encode() in done.stderr
