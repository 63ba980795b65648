"""Many chats in one engine, and a home that takes no writing."""

import shlex
import subprocess
import sys
import threading

import pytest
from support.project import HANDRAIL
from support.scripted_model import call

CHATS = 20


def test_twenty_chats_at_once_each_keep_to_their_own_work(project, model):
    all_have_begun = threading.Barrier(CHATS, timeout=120)

    def step(request):
        name = request["messages"][1]["content"].rpartition("Make ")[2]
        done = sum(message["role"] == "tool" for message in request["messages"])
        if not done:
            all_have_begun.wait()
        writing = call("write_file", path=f"{name}.txt", content=name)
        return [writing, call("run", command=f"cp {name}.txt {name}.copy"), name][done]

    model.play(*[step] * 3 * CHATS)
    tasks = {f"n{n}": project.start(prompt=f"Make n{n}") for n in range(CHATS)}
    for name, task in tasks.items():
        result = task.result()
        assert (result["status"], result["text"]) == ("done", name)
        assert sorted(file["path"] for file in result["files"]) == [f"{name}.copy", f"{name}.txt"]
    tasks["n7"].mutate("change/undo")
    kept = {file.name: file.read_text() for file in project.root.iterdir()}
    others = [name for name in tasks if name != "n7"]
    assert kept == {f"{name}.{end}": name for name in others for end in ("txt", "copy")}


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a mount namespace")
def test_a_read_only_home_is_named_and_nothing_is_lost(project, model):
    chat = project.run("Kept.")["chat"]
    project.cli("engine", "stop")
    script = (
        'mount --bind "$HANDRAIL_HOME" "$HANDRAIL_HOME"; mount -o remount,ro,bind "$HANDRAIL_HOME";'
        f"exec {shlex.quote(HANDRAIL)} run Again"
    )
    command = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", script]
    done = subprocess.run(command, cwd=project.root, env=project.env, capture_output=True)
    assert done.returncode and b"Read-only file system" in done.stderr
    assert b"set HANDRAIL_HOME" in done.stderr and len(model.requests) == 1
    assert chat in project.cli("chats").stdout
