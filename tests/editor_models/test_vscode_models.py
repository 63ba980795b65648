"""`vscode:` models, through a stand-in for the window."""

import base64
import json

import pytest
from support.pictures import png
from support.project import MODEL, wait_until
from support.stand_in_window import HOLD, StandInWindow, called, editor_model, failed, said

from handrail.protocol.errors import HandrailError

ABLE, PLAIN, SMALL = "vscode:acme/able", "vscode:acme/plain", "vscode:acme/team/small"
MODELS = (
    editor_model("able", images=True),
    editor_model("plain", tools=False),
    editor_model("team/small", window=8000),
    editor_model("default", vendor="handrail"),
)


@pytest.fixture
def window(project):
    return StandInWindow(project, *MODELS)


def finish(project, model=ABLE, **params):
    return project.start(model=model, **params).result()


def resume(project, paused):
    return project.start(chat=paused["chat"], resume=True, prompt="").result()


def test_they_are_listed_once_with_their_windows_but_handrails_own_are_not(project, window):
    StandInWindow(project, *MODELS)
    listed = project.connect().call("model/list")["models"]
    assert [(m["id"], m["context_window"], m["local"]) for m in listed] == [
        (MODEL, None, True),
        (ABLE, 64_000, False),
        (PLAIN, 64_000, False),
        (SMALL, 8000, False),
    ]
    for name in ("vscode:handrail/default", "vscode:able"):
        with pytest.raises(HandrailError, match="not vscode:VENDOR/ID of another extension's"):
            finish(project, name)
    with pytest.raises(HandrailError, match="VS Code does not offer vscode:acme/gone"):
        finish(project, "vscode:acme/gone")
    with pytest.raises(HandrailError, match="takes no address and no key"):
        finish(project, base_url=project.model.url)


def test_the_cli_works_through_a_window_or_says_that_there_is_none(project):
    alone = project.cli("run", "--model", ABLE, "Hello.")
    assert alone.returncode == 1 and "no window is attached" in alone.stderr
    project.write("a.txt", "one\n")
    window = StandInWindow(project, *MODELS)
    edit = called("edit_file", path="a.txt", old_text="one", new_text="two")
    window.play([said("I will "), said("edit."), edit, called("list_files")], [said("Edited.")])
    done = project.cli("run", "--model", ABLE, "--access", "full", "Change it.")
    assert done.returncode == 0 and "out (estimated)" in done.stdout + done.stderr
    assert project.read("a.txt") == b"two\n"
    prompt, reply, results = window.requests[1]["messages"]
    assert prompt == window.requests[0]["messages"][0] and "Change it." in json.dumps(prompt)
    assert reply["parts"][:2] == [said("I will edit."), edit]
    ids = [part["id"] for part in reply["parts"][1:]]
    assert [part["call_id"] for part in results["parts"]] == ids and len(set(ids)) == 2
    total = project.connect().call("usage/read")["total"]
    assert total["estimated_tokens"] > 1000 and total["usage"]["input_tokens"] == 0
    assert (total["requests"], total["unpriced_requests"]) == (2, 2)


def test_tools_and_images_go_only_to_a_model_that_takes_them(project, window):
    data = base64.b64encode(png(0, 0, 200)).decode()
    image = {"type": "image", "media_type": "image/png", "data": data}
    project.write("a.txt", "the heron\n")
    written = json.dumps({"name": "read_file", "arguments": {"path": "a.txt"}})
    window.play([said("Looking.\n<tool_"), said(f"call>\n{written}\n</tool_call>")])
    assert finish(project, PLAIN, images=[image])["status"] == "done"
    plain = json.dumps(window.requests[1])
    assert window.requests[1]["tools"] == [] and "the heron" in plain
    assert data not in plain and "cannot see images" in plain
    finish(project, images=[image])
    assert image in window.requests[2]["messages"][0]["parts"] and window.requests[2]["tools"]


def test_refusals_pause_with_their_reason_and_resuming_loses_nothing(project, window):
    obstacles = [
        (failed("NoPermissions"), f"not allowed to use {ABLE}. Resume and choose Allow"),
        (failed("Blocked", "Too many."), "blocked, or its quota is used up: Too many. Resume"),
        (failed("ChatQuotaExceeded", "0 left"), f"The quota for {ABLE} is used up: 0 left."),
        (failed("ChatRateLimited"), "too many requests"),
        (failed("NotFound"), "no longer offers"),
        (failed("Error", "x" * 9000), "reported an error: xxx"),
    ]
    window.play([called("run", command="echo once >> log")], *([f] for f, _ in obstacles))
    result = finish(project)
    for _, reason in obstacles:
        assert result["status"] == "paused" and reason in result["reason"]
        assert len(result["reason"]) < 800
        result = resume(project, result)
    assert result["status"] == "done" and project.read("log") == b"once\n"


def test_a_reply_that_breaks_off_is_asked_for_again_and_none_of_its_calls_runs(project, window):
    write = called("write_file", path="cut.txt", content="half")
    broken = [said("Half"), write, failed("Error", "socket hang up")]
    window.play(broken, [write, failed("Error", "Response too long.")], [said("Whole.")])
    assert finish(project)["text"] == "Whole." and not (project.root / "cut.txt").exists()
    assert "Half" not in json.dumps(window.requests[-1])
    assert "reached the output limit" in json.dumps(window.requests[-1])
    window.play(*[broken] * 3)
    result = finish(project)
    assert result["status"] == "failed" and "socket hang up" in result["reason"]


def test_text_streams_and_stopping_cancels_the_request(project, window):
    window.play([said("Half of"), HOLD])
    task = project.start(model=ABLE)
    task.wait_for("answer", streaming=True)
    task.stop()
    result = task.result()
    assert result["status"] == "cancelled" and result["usage"]["output_tokens"] == 2
    assert window.stopped.get(timeout=60) == window.requests[0]["request"]


@pytest.mark.parametrize("is_asked", [True, False])
def test_a_closed_window_pauses_the_task_and_another_resumes_it(project, window, is_asked):
    wait = called("run", command="touch began; until [ -e go ]; do sleep 0.01; done")
    window.play([HOLD] if is_asked else [wait])
    task = project.start(model=ABLE)
    wait_until(lambda: window.requests if is_asked else (project.root / "began").exists())
    window.close()
    project.write("go", "")
    paused = task.result()
    assert paused["status"] == "paused" and "was closed or reloaded" in paused["reason"]
    StandInWindow(project, *MODELS)
    assert resume(project, paused)["status"] == "done"


def test_a_windows_own_task_uses_that_window(project, window):
    second = StandInWindow(project, *MODELS)
    start = {"prompt": "Hi.", "folders": [str(project.root)], "model": ABLE}
    second.call("task/start", {"command_id": "1", **start})
    wait_until(lambda: second.requests or window.requests)
    assert not window.requests


def test_silence_and_an_endless_reply_are_cut_short(project, window):
    window.play([*[said("word " * 200_000)] * 17, HOLD], [HOLD])
    assert "over the limit of 16 MB" in finish(project)["reason"]
    project.configure("[providers.vscode]\ntimeout = 0.05")
    result = finish(project)
    assert result["status"] == "paused" and "silent for 0.05 s" in result["reason"]
    assert {window.stopped.get(timeout=60) for _ in range(2)} == {
        request["request"] for request in window.requests
    }


@pytest.mark.parametrize("bytes_a_token", [4, 2.5])
def test_a_long_task_is_compacted_to_fit_the_models_own_count(project, window, bytes_a_token):
    def words(request):
        parts = (part for message in request["messages"] for part in message["parts"])
        return "".join(part.get("text", "") for part in parts)

    project.configure('[compaction]\nsummary = "plain"')
    for number in range(10):
        project.write(f"{number}.txt", f"line {number} of many words\n" * 120)
    window.count = lambda text: int(len(text) / bytes_a_token)
    window.play(*([called("read_file", path=f"{number}.txt")] for number in range(10)))
    assert finish(project, SMALL, prompt="Mind the heron.")["status"] == "done"
    sent = list(map(words, window.requests))
    assert len(sent) == 11 and max(map(window.count, sent)) <= 8000
    assert "line 0 of" not in sent[-1] and "Mind the heron." in sent[-1]


def test_an_overflow_error_makes_the_next_request_smaller(project, window):
    project.configure('[compaction]\nsummary = "plain"')
    project.write("big.txt", "many words\n" * 900)
    reads = [[called("read_file", path="big.txt", start_line=n)] for n in (1, 2, 3)]
    window.play(*reads, [failed("Error", "Message exceeds token limit.")])
    assert finish(project)["status"] == "done"
    refused, accepted = (len(json.dumps(request)) for request in window.requests[-2:])
    assert accepted < refused


def test_they_are_not_local_and_a_fallback_steps_in_for_them(project, window):
    project.configure("[routing]\nlocal_only = true")
    with pytest.raises(HandrailError, match=f"Not {ABLE} .*local"):
        finish(project)
    assert not window.requests
    project.configure(f'[routing.main]\nfallbacks = ["{MODEL}"]')
    window.play([failed("Blocked")])
    assert finish(project)["status"] == "done"
    assert len(window.requests) == len(project.model.requests) == 1


def test_caps_hold(project, window):
    assert "price of vscode:acme/able is unknown" in finish(project, max_cost=1)["reason"]
    project.configure("[spending]\ntokens_per_task = 15000")
    window.play(*([called("list_files", glob=f"{number}")] for number in range(30)))
    result = finish(project)
    assert result["cap"] == "tokens" and 0 < sum(result["usage"].values()) < 15_000
