"""A run as the user follows it, and all the ways in which it can go wrong."""

import gzip
import json

import pytest
from support.l2m import KEY, L2mServer, Raw, Run
from workflow_agent.talking import ask, shown, streamed

from handrail.protocol.errors import UsageError

SSE = {"Content-Type": "text/event-stream"}


def states(run):
    return [(node["id"], node["status"]) for node in run["nodes"]]


def test_nodes_and_text_show_while_the_workflow_runs(project, l2m, hold):
    output = {"message": "Two\nlines", "follow_up_question": "More?"}
    task = ask(project, l2m, Run(output, json.dumps(output), hold=hold))
    answer = task.wait_for("answer", streaming=True)
    while streamed(task, answer) != "Two\nlines":
        task.events.append(task.client.next_event())
    assert states(*shown(task, "workflow")) == [("trigger", "done"), ("model", "running")]
    hold.set()
    task.result()
    assert states(*shown(task, "workflow")) == [("trigger", "done"), ("model", "done")]
    whole = {"text": "Two\nlines\n\n**Question:** More?", "streaming": False}
    assert shown(task, "answer") == [answer | whole]


def test_streamed_text_that_is_not_the_answer_is_withdrawn(project, l2m):
    task = ask(project, l2m, Run("Final.", "Let me think."))
    task.result()
    assert [answer["text"] for answer in shown(task, "answer")] == ["Final."]


def test_a_stream_may_have_comments_crlf_and_lines_of_data(project, l2m):
    body = (
        "\ufeff: hello\r\n\r\nevent: node_start\r\ndata: nonsense\r\n\r\n"
        "event: other\r\ndata: {}\r\n\r\n"
        'event:result\r\ndata:{"status":"success","nodeResults":[],\r\ndata:"output":"a\u2028\\ud83d."}'
    )
    assert ask(project, l2m, Raw(body, headers=SSE)).result()["text"] == "a\u2028\ufffd."


def test_a_stop_ends_the_run_at_once_and_a_resume_asks_again(project, l2m, hold):
    task = ask(project, l2m, Run("Late.", "So far", hold=hold))
    task.wait_for("answer", streaming=True)
    task.stop()
    assert task.result()["status"] == "cancelled"
    assert states(*shown(task, "workflow"))[-1] == ("model", "stopped")
    resumed = ask(project, l2m, "Now.", after=task, prompt="", resume=True, agent=None)
    assert resumed.result()["text"] == "Now."
    assert [request["user_prompt"] for request in l2m.requests] == ["Do it."] * 2


@pytest.mark.parametrize("streaming", ["true", "false"])
def test_the_timeout_covers_the_whole_reply(project, l2m, hold, streaming):
    l2m.serve(project, f"timeout = 0.2\nstreaming = {streaming}")
    result = ask(project, l2m, Run("Never.", "Begun", hold=hold)).result()
    assert result["status"] == "failed"
    assert "within 0.2 s" in result["reason"] and "--timeout" in result["reason"]


def test_each_failure_names_its_cause_and_its_fix(project, l2m):
    def reason(*steps):
        result = (task := ask(project, l2m, *steps)).result()
        assert result["status"] == "failed" and not shown(task, "answer")
        return result["reason"]

    failed = {"status": "error", "error": f"No credit for {KEY}"}
    failed["nodeResults"] = [{"nodeId": "model", "status": "error", "output": "x" * 100_000}]
    plain = reason(Raw(json.dumps(failed), 400))
    assert "failed at the node model: No credit for [REDACTED" in plain
    assert "failed: It broke. Its run history" in reason(Run(text="Half", error="It broke"))
    assert "closed the connection" in reason(Run(text="Half", drop=True))
    assert "waits for an approval" in reason(Run(status="waiting_approval"))
    assert "cancelled on its server" in reason(Run(status="canceled"))
    assert "without a result. Check the address" in reason(Raw("<html>Welcome</html>"))
    assert "builder role" in reason(Raw('{"error": "Forbidden"}', 403))
    assert "Too big. Send less." in reason(Raw('{"error": {"message": "Too big"}}', 413))
    assert "limit of 16 MB" in reason(Raw("data: " + "x" * 17 * 2**20, headers=SSE))
    packed = gzip.compress(b"data: " + b"x" * 17 * 2**20 + b"\n\n")
    assert "limit of 16 MB" in reason(Raw(packed, headers=SSE | {"Content-Encoding": "gzip"}))
    assert len(l2m.requests) == 10  # none was repeated

    l2m.serve(project, 'id = "other"')
    assert "no workflow with the workflow id other. Copy the id" in reason()
    l2m.key = "another"
    assert "does not accept your key" in (words := reason()) and "--key-stdin" in words


def test_a_partial_run_shows_its_answer_with_a_warning(project, l2m):
    task = ask(project, l2m, Run("Most of it.", status="partial"))
    assert task.result()["text"] == "Most of it."
    assert "A part of the workflow failed" in shown(task, "notice")[-1]["text"]


def test_the_key_goes_to_its_own_address_only(project, l2m):
    with L2mServer() as other:
        moved = Raw("", 307, {"Location": f"{other.url}/api/webhooks/execute/stream"})
        task = ask(project, l2m, moved)
        assert "redirects elsewhere" in task.result()["reason"] and not other.calls
        project.configure(f'[workflow]\nurl = "{other.url}"')
        assert "needs a key" in ask(project, other).result()["reason"]
        assert other.calls == [("/api/webhooks/execute/stream", None)]
        with pytest.raises(UsageError, match="Start a new chat"):
            ask(project, other, after=task)


def test_a_task_is_refused_before_anything_is_sent(project, l2m):
    (task := ask(project, l2m)).result()
    picture = {"type": "image", "media_type": "image/png", "data": ""}
    for params, words in [
        ({"max_cost": 1}, "cannot be held"),
        ({"images": [picture]}, "takes no images"),
        ({"agent": "workflow:other"}, "There is no workflow 'other'"),
        ({"agent": "", "after": task}, "This chat is with the workflow"),
    ]:
        with pytest.raises(UsageError, match=words):
            ask(project, l2m, **params)
    for settings, words in [
        (f'[routing]\nlocal_only = true\n[workflow]\nurl = "{l2m.url}"', "Nothing was sent"),
        ("", "No workflow server is set"),
    ]:
        project.configure(settings)
        with pytest.raises(UsageError, match=words):
            ask(project, l2m)
    assert len(l2m.calls) == 1
