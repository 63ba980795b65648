"""The installed package is replaced while a task runs."""

import json
import subprocess
import sys

import psutil
import pytest
from support.installation import UPGRADED, Installation
from support.processes import alive
from support.project import HANDRAIL, wait_until
from support.scripted_model import Say, call

from handrail.cli import exits
from handrail.protocol.errors import HandrailError

TOKEN = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
SLOW = "echo $$ > ../pid; until [ -e ../go ]; do sleep 0.02; done; echo once >> made; cat ../token"


@pytest.fixture
def installed(project):
    project.write("a.py", "x = 1\n")
    project.write("../token", TOKEN)
    installation = Installation(project.root.parent)
    project.env |= installation.env
    return installation


def wait_until_prepared(engine):
    """Until it has used a wait to load the last of what ends a call."""
    wait_until(lambda: any("rapidfuzz/utils_cpp" in m.path for m in engine.memory_maps()))


def wait_for_the_slow_call(project, engine):
    wait_until_prepared(engine)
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


@pytest.mark.skipif(not psutil.LINUX, reason="it reads the engine's memory maps")
def test_a_quick_command_during_which_it_happens_is_recorded(project, model, installed, hold):
    project.write(".gitignore", "*.log\n")
    command = f"rm -r {installed.package}; echo y = 2 | tee a.py made; cat ../token"
    task = project.start(Say("Next", [call("run", command=command)], hold=hold))
    wait_until_prepared(psutil.Process(task.client.status["pid"]))
    hold.set()
    result = task.result()
    assert result["status"] == "paused" and UPGRADED in result["reason"]
    assert [file["path"] for file in result["files"]] == ["a.py", "made"]
    installed.upgrade()
    resume(project)
    assert "[exit 0]" in model.results[0] and TOKEN not in model.results[0]


@pytest.mark.parametrize("change", ["upgrade", "pull"])
def test_calls_that_come_after_the_upgrade_are_left_to_the_new_build(
    project, model, installed, hold, change
):
    calls = [call("git", action="status"), call("write_file", path="new", content="text")]
    task = project.start(Say("Next", calls, hold=hold))
    task.wait_for("answer")
    getattr(installed, change)()
    hold.set()
    result = task.result()
    assert result["status"] == "paused" and UPGRADED in result["reason"]
    with pytest.raises(HandrailError, match=UPGRADED):
        project.start(client=task.client)
    resume(project)
    assert project.read("new") == b"text" and len(model.requests) == 2


def test_a_module_that_a_pull_has_deleted_stops_the_process_too(project, installed):
    script = (
        "import os, time, handrail.host, handrail.installation as it; it.guard_imports();"
        "folder = handrail.host.__path__[0]; os.remove(folder + '/words.py');"
        "os.utime(folder, ns=(0, time.time_ns()));"  # the file system's clock lags by a tick
        "import handrail.host.words"
    )
    done = subprocess.run([sys.executable, "-c", script], env=project.env, capture_output=True)
    assert UPGRADED.encode() in done.stderr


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
