"""Stops, pauses, crashes and silences, at either end of the link."""

import json

from support.linking import Linked, shown
from support.processes import FAMILY, alive, crash, family_of
from support.project import wait_until
from support.scripted_model import Fail, Say, call

WRITE = call("write_file", path="made.txt", content="x")
COUNT_AND_WAIT = call("run", command="echo once >> count; until test -e go; do sleep 0.05; done")


def resumed(linked, task):
    return linked.start(chat=task.chat, resume=True, prompt="")


def test_a_stop_here_ends_the_command_and_the_reply(linked, project, model):
    task = linked.start(call("run", command=FAMILY))
    task.answer(task.wait_for("approval", state="open"))
    family = family_of(project)
    task.stop()
    assert task.result()["status"] == "cancelled" and not alive(family)
    assert wait_until(lambda: linked.in_portal().items("result"))[0]["status"] == "cancelled"
    assert resumed(linked, task).result()["status"] == "done"
    assert "may have had effects" in model.results[0] and len(model.requests) == 2


def test_a_stop_in_the_portal_voids_the_approval(linked, project):
    task = linked.start(WRITE)
    task.wait_for("approval", state="open")
    linked.in_portal().stop()
    task.wait_for("approval", state="void")
    assert task.result()["status"] == "cancelled" and not (project.root / "made.txt").exists()


def test_a_failure_on_the_server_fails_the_task_with_its_cause(linked):
    result = linked.run(Fail(400, "no such parameter"))
    assert result["status"] == "failed" and "no such parameter" in result["reason"]


def test_a_resume_asks_afresh_and_shows_nothing_twice(linked, project, model):
    task = linked.start(Say("First this.", [WRITE]), "Made.")
    task.wait_for("approval", state="open")
    task.mutate("task/pause")
    assert task.result()["status"] == "paused"
    task = resumed(linked, task)
    task.answer(task.wait_for("approval", state="open"))
    assert task.result()["text"] == "Made." and project.read("made.txt") == b"x"
    assert [answer["text"] for answer in shown(task, "answer")] == ["First this.", "Made."]
    assert len(model.requests) == 2


def test_a_new_message_after_a_pause_replaces_the_reply(linked, project):
    task = linked.start(WRITE)
    task.wait_for("approval", state="open")
    task.client.close()
    wait_until(lambda: "paused" in project.cli("tasks").stdout)
    assert linked.run("Something else.", options=["--continue"])["text"] == "Something else."
    assert [r["status"] for r in linked.in_portal().items("result")] == ["cancelled", "done"]
    assert not (project.root / "made.txt").exists()


def test_a_command_that_an_engine_crash_cut_short_is_not_run_again(linked, project, model):
    task = linked.start(COUNT_AND_WAIT, "Checked.")
    task.answer(task.wait_for("approval", state="open"))
    wait_until((project.root / "count").exists)
    crash(task.client)
    assert resumed(linked, task).result()["text"] == "Checked."
    assert project.read("count") == b"once\n" and "may have had effects" in model.results[0]


def test_a_steer_comes_before_the_next_call_and_a_follow_up_after_the_task(
    linked, project, model, hold
):
    task = linked.start(Say("Soon.", [WRITE], hold=hold), "Left alone.", "And that.")
    model.wait_for_requests(1)
    for prompt, mode in (("Make no file.", "steer"), ("Then this.", "queue")):
        linked.start(client=task.client, chat=task.chat, prompt=prompt, follow_up=mode)
    hold.set()
    assert [task.result()["text"] for _ in range(2)] == ["Left alone.", "And that."]
    assert model.results[0].endswith("Make no file.") and not (project.root / "made.txt").exists()
    assert json.dumps(model.requests[-1]).count("Make no file.") == 1
    portal = linked.in_portal()
    assert [item["text"] for item in portal.items("steer")] == ["Make no file."]
    assert [item["text"] for item in portal.items("prompt")] == ["Do it.", "Then this."]


def test_a_steer_with_no_call_left_follows_the_answer(linked, model, hold):
    task = linked.start(Say("First.", hold=hold), "Second.")
    model.wait_for_requests(1)
    linked.start(client=task.client, chat=task.chat, prompt="Also this.", follow_up="steer")
    hold.set()
    assert task.result()["text"] == "Second."
    assert "Also this." in json.dumps(model.requests[-1]["messages"][-1])


def test_an_approval_that_sits_is_void_and_the_chat_goes_on(project, hasty_team, model):
    linked = Linked(project, hasty_team.organization())
    task = linked.start(WRITE, "Nobody answered.")
    task.wait_for("approval", state="void")
    assert task.result()["text"] == "Nobody answered."
    assert "editor did not answer" in model.results[0] and not (project.root / "made.txt").exists()

    linked.configure('agent_access = "full"')
    slow = call("run", command=f"sleep {hasty_team.options['editor_wait'] + 1.5}; echo finished")
    linked.run(slow, access="full", options=["--continue"])
    assert model.results[-1] == "finished\n[exit 0]"


def test_a_resume_after_the_agent_gave_up_waiting_takes_the_work_up_again(
    project, hasty_team, model
):
    linked = Linked(project, hasty_team.organization())
    task = linked.start(WRITE, "The editor is away.", "Back to it.")
    task.wait_for("approval", state="open")
    task.mutate("task/pause")
    wait_until(lambda: linked.in_portal().items("result"))
    task = resumed(linked, task)
    assert task.result()["text"] == "Back to it." and "did not answer" in model.results[0]
    assert [a["text"] for a in shown(task, "answer")] == ["The editor is away.", "Back to it."]
