import socket
import threading
import urllib.request
from contextlib import suppress

import psutil
import pytest
from support.processes import alive, crash
from support.project import wait_until
from support.scripted_model import Say, call


@pytest.mark.parametrize("ending", ["task", "stop", "crash"])
def test_a_sandboxed_server_is_reached_at_its_port_and_ends_with_its_task(project, ending):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    project.write("page.txt", "served")
    project.write("Makefile", f"test:\n\t/usr/bin/python3 -m http.server -b 127.0.0.1 {port}\n")
    hold = threading.Event()
    serve = call("run", command="make test", background=True, port=port)
    task = project.start(serve, Say("Serving", hold=hold), access="auto")
    task.wait_for("answer")

    def fetch():
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/page.txt") as page:
            return page.read()

    assert wait_until(fetch) == b"served"
    family = [child.pid for child in psutil.Process(task.client.status["pid"]).children(True)]
    if ending == "task":
        project.write(".envrc", "mine\n")
        hold.set()
        task.result()
        assert (project.root / ".envrc").exists()
        assert not task.client.call("job/list")["jobs"][0]["running"]
    crash(task.client) if ending == "crash" else project.cli("engine", "stop")
    hold.set()
    wait_until(lambda: not alive(family))
    socket.create_server(("127.0.0.1", port)).close()


def test_a_sandboxed_command_sees_no_secret_and_plants_no_task(project, model):
    project.write(".env", "NAME=ordinary-words\n")
    project.write("notes/plan.txt", "hidden-plan\n")
    project.write(".handrailignore", "notes/\n")
    project.configure("# own-settings\n")
    reads = f"cat .env notes/plan.txt {project.home}/config.toml"
    project.write("Makefile", f"test:\n\t-@{reads}\n\t-@mkdir .vscode; echo > .vscode/tasks.json\n")
    result = project.run(call("run", command="make test"), access="auto")
    assert result["commands"][0]["exit_code"] == 0
    assert not any(word in model.results[0] for word in ("ordinary", "hidden-plan", "own-settings"))
    assert "Read-only file system" in model.results[0] and not (project.root / ".vscode").exists()


def test_from_a_subfolder_the_rest_of_the_workspace_keeps_its_secrets(project, model):
    project.write("api/.env", "NAME=ordinary-words\n")
    project.write("pkg/Makefile", "test:\n\t-@cat ../api/.env\n")
    project.commit()
    project.run(call("run", command="make test"), access="auto", cwd=project.root / "pkg")
    assert model.results[0].endswith("[exit 0]") and "ordinary" not in model.results[0]


def test_git_works_beside_a_committed_excluded_file_and_never_shows_it(project, model):
    project.write("tests/cert.pem", "plain words\n")
    project.commit()
    lines = ["git status --short", "git diff", "git show", "git show | tail -3", "git log -p | cat"]
    project.run([call("run", command=line) for line in lines], access="auto")
    assert model.results[:2] == ["(no output)\n[exit 0]"] * 2
    assert ["Declined" in said for said in model.results[2:]] == [False, True, True]
    assert "plain words" not in str(model.requests)


def test_under_landlock_a_jobs_file_that_grants_power_is_set_aside_with_a_notice(project):
    project.configure('sandbox = "landlock"')
    project.write("Makefile", "test:\n\techo > .envrc; sleep 600\n")
    hold = threading.Event()
    job = call("run", command="make test", background=True)
    task = project.start(job, Say("Running", hold=hold), access="auto")
    task.answer(task.wait_for("approval"))
    wait_until((project.root / ".envrc").exists)
    hold.set()
    assert ".envrc" in task.wait_for("notice")["text"]
    assert not (project.root / ".envrc").exists()


def test_under_landlock_it_is_set_aside_also_when_the_engine_dies(project):
    project.configure('sandbox = "landlock"')
    mine = [project.write(path, "mine\n") for path in (".envrc", "notes/.envrc")]
    project.write(".handrailignore", "notes/\n")
    project.write("Makefile", "test:\n\tmkdir .vscode; echo > .vscode/tasks.json; sleep 600\n")
    task = project.start(call("run", command="make test"), access="auto")
    task.answer(task.wait_for("approval"))
    wait_until((project.root / ".vscode/tasks.json").exists)
    crash(task.client)
    wait_until(lambda: not list(project.home.glob("workspaces/*/sandbox/running/*")))
    assert not (project.root / ".vscode").exists()
    assert list(project.root.glob(".vscode.set-aside-*/tasks.json"))
    assert all(file.exists() for file in mine)
