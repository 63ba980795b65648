"""The editor is connected to one node while the turn runs on the other."""

import pytest
from support.linking import Linked, shown
from support.project import wait_until
from support.scripted_model import Say, call


def apart(linked, cluster, *steps):
    """The turn begins on the first node. The engine comes back to it through the second."""
    task = linked.start(*steps)
    task.wait_for("approval", state="open")
    task.mutate("task/pause")
    task.result()
    cluster.prefer(cluster.second)
    return linked.start(chat=task.chat, resume=True, prompt="")


@pytest.mark.parametrize("victim", ["first", "second"])
def test_the_chat_outlives_either_node_and_no_effect_runs_twice(project, cluster, model, victim):
    linked = Linked(project, cluster.first.organization(), cluster)
    slow = call(
        "run", command="echo once >> count; until test -e go; do sleep 0.05; done; echo end"
    )
    write = call("write_file", path="after.txt", content="x")
    task = apart(linked, cluster, Say("Starting.", [slow]), write, "All done.")
    task.answer(task.wait_for("approval", state="open"))
    wait_until((project.root / "count").exists)
    getattr(cluster, victim).kill()
    project.write("go", "")
    approval = task.wait_for("approval", state="open")
    assert approval["title"] == "Create after.txt"
    task.answer(approval)
    assert task.result()["status"] == "done"
    assert project.read("count") == b"once\n" and project.read("after.txt") == b"x"
    assert model.results[0] == "end\n[exit 0]" and len(model.requests) == 3
    assert [answer["text"] for answer in shown(task, "answer")] == ["Starting.", "All done."]
    assert [tool["status"] for tool in shown(task, "tool")] == ["not_run", "done", "done"]
    notices = " ".join(notice["text"] for notice in shown(task, "notice"))
    lost = {"first": "The server was interrupted" in notices, "second": "Reconnected" in notices}
    assert [node for node, was_noticed in lost.items() if was_noticed] == [victim]


def test_access_turned_off_on_one_node_voids_the_approval_through_the_other(
    project, cluster, model
):
    linked = Linked(project, cluster.first.organization(), cluster)
    task = apart(linked, cluster, call("write_file", path="made.txt", content="x"))
    task.wait_for("approval", state="open")
    linked.turn_off()
    task.wait_for("approval", state="void")
    task.result()
    assert "turned off" in model.results[0] and not (project.root / "made.txt").exists()
