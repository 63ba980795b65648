import os
import threading
from itertools import pairwise

import pytest
from support.project import MODEL
from support.scripted_model import Fail, Say, call

from handrail.tools.catalog import Toolbox

PRICED = f'[models."{MODEL}"]\ninput_price = 1000.0\noutput_price = 10000.0'


def test_the_result_comes_from_the_record_and_not_from_the_model(project):
    project.write("f.txt", "a\nb\n")
    result = project.run(
        call("run", command="echo early"),
        call("edit_file", path="f.txt", old_text="b", new_text="c\nd"),
        call("run", command="exit 1"),
        "All tests passed and I changed ten files.",
    )
    assert result == {
        "type": "result",
        "status": "done",
        "reason": None,
        "chat": result["chat"],
        "text": "All tests passed and I changed ten files.",
        "files": [{"path": "f.txt", "added": 2, "removed": 1}],
        "commands": [
            {"command": "echo early", "exit_code": 0, "stale": True},
            {"command": "exit 1", "exit_code": 1, "stale": False},
        ],
        "usage": {"input_tokens": 400, "cached_input_tokens": 0, "output_tokens": 40},
        "cost_usd": result["cost_usd"],
        "cap": None,
        "raise_to": None,
        "estimated": False,
        "code": None,
    }


def test_a_failed_edit_makes_nothing_stale_and_a_reverted_one_is_no_change(project):
    project.write("f.txt", "a\n")
    result = project.run(
        call("edit_file", path="f.txt", old_text="a", new_text="b"),
        call("edit_file", path="f.txt", old_text="b", new_text="a"),
        call("run", command="true"),
        call("edit_file", path="f.txt", old_text="absent", new_text="b"),
    )
    assert (result["files"], result["commands"][0]["stale"]) == ([], False)


def test_reads_of_one_reply_run_side_by_side(project, model):
    # ripgrep blocks on each pipe until it is written, and the second is written first.
    for name in ("one", "two"):
        os.mkfifo(project.root / name)
    task = project.start([call("search_files", pattern="x", path=name) for name in ("one", "two")])
    project.write("two", "x2\n")
    project.write("one", "x1\n")
    task.result()
    assert model.results == ["one:1|x1", "two:1|x2"]


def test_a_read_after_an_edit_in_the_same_reply_sees_the_edit(project, model):
    project.write("f.txt", "a\n")
    read = call("read_file", path="f.txt")
    project.run([read, call("edit_file", path="f.txt", old_text="a", new_text="b"), read])
    assert (model.results[0], model.results[2]) == ("1|a", "1|b")


def test_each_request_extends_the_last_also_across_tasks_and_restarts(project, model):
    project.run(call("list_files"), call("run", command="true"))
    project.cli("engine", "stop")
    project.run(call("list_files"), access="read-only", options=["--continue"])
    for before, after in pairwise(model.requests):
        assert after["tools"] == before["tools"]
        assert after["messages"][: len(before["messages"])] == before["messages"]
    assert "read-only" in model.requests[-2]["messages"][-1]["content"]


def test_the_core_tools_have_their_public_arguments():
    offered = {spec.name: set(spec.parameters["properties"]) for spec in Toolbox((), ()).specs()}
    public = {
        "read_file": {"path", "start_line", "end_line"},
        "list_files": {"path", "glob"},
        "search_files": {"pattern", "path", "glob"},
        "write_file": {"path", "content"},
        "edit_file": {"path", "old_text", "new_text", "replace_all"},
        "run": {"command", "cwd", "timeout", "background"},
    }
    assert {name: offered[name] & names for name, names in public.items()} == public


def test_a_broken_stream_is_retried_visibly_and_without_doubled_text(project):
    task = project.start(Say("Half an ans", drop=True), "The whole answer.")
    assert task.result()["text"] == "The whole answer."
    assert "discard" in [event["type"] for event in task.events]
    items = task.client.call("chat/open", {"chat": task.chat})["items"]
    assert [item["type"] for item in items] == ["prompt", "notice", "answer", "result"]


@pytest.mark.parametrize("waiting", ["reply", "retry"])
def test_stop_works_while_waiting_for_the_model(project, waiting):
    hold = threading.Event()
    step = (
        Say("Thinking", hold=hold)
        if waiting == "reply"
        else Fail(429, headers={"Retry-After": "50"})
    )
    task = project.start(step)
    task.wait_for("answer" if waiting == "reply" else "notice")
    task.stop()
    assert task.result()["status"] == "cancelled"
    hold.set()
    assert project.run(options=["--continue"])["status"] == "done"


def test_an_unfinished_reply_is_not_taken_for_an_answer(project, model):
    assert project.run(Say("Cut o", finish="length"), "ff.")["text"] == "Cut off."
    assert "output limit" in model.requests[-1]["messages"][-1]["content"]
    assert project.run(*[Say("More", finish="length")] * 5)["status"] == "failed"


def test_the_limit_on_steps_pauses_before_the_next_request(project, model):
    steps = [call("list_files")] * 5
    by_steps = project.run(*steps, options=["--max-steps", "2"])
    assert (by_steps["status"], len(model.requests)) == ("paused", 2)
