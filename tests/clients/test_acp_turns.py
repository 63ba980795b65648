import base64
import os
import re
import signal

import pytest
from support.acp_client import Refusal, diffs_of, selected, text_of
from support.project import wait_until
from support.scripted_model import Fail, Say, call

LINES = "".join(f"line {n}\n" for n in range(1, 31))
PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)


def test_steps_show_with_kinds_locations_diffs_and_the_record(project, model, start_editor):
    path, new = str(project.write("a.txt", LINES + "end")), str(project.root / "b.txt")
    project.configure(
        '[commands]\nallow = ["cat", "false"]\n'
        '[models."openai-compatible:scripted"]\ninput_price = 1000\noutput_price = 0\n'
    )
    edits = [{"old_text": "line 5\n", "new_text": "five\n"}, {"old_text": "end", "new_text": "END"}]
    answer = "All tests pass.\u2028" * 8
    model.play(
        call("plan", steps=["[x] Look", "[>] Change", "Check"]),
        [call("read_file", path="a.txt"), call("search_files", pattern="line 7")],
        call("edit_file", path="a.txt", edits=edits),
        call("write_file", path="b.txt", content="```\n![x](y)\n"),
        [call("run", command="cat b.txt"), call("run", command="false")],
        Say(answer, thought="Shall I say so?"),
    )
    editor = start_editor("--access", "auto")
    assert editor.prompt(editor.new(), "Do it.") == "end_turn"

    read, search, edit, create, cat, false, record = editor.cards().values()
    kinds = [card["kind"] for card in (read, search, edit, create, cat)]
    assert kinds == ["read", "search", "edit", "edit", "execute"]
    assert (read["locations"], edit["locations"]) == ([{"path": path}], [{"path": path, "line": 5}])
    around, last = "line 2\nline 3\nline 4\n{}\nline 6\nline 7\nline 8\n", LINES[-24:]
    assert diffs_of(edit) == [
        (path, around.format("line 5"), around.format("five")),
        (path, last + "end", last + "END"),
    ]
    assert diffs_of(create) == [(new, None, "```\n![x](y)\n")]
    assert text_of(cat).startswith("````\n```\n![x](y)\n````")
    assert (cat["status"], false["status"]) == ("completed", "failed")
    assert record["title"] == "Record: files changed 2, commands run 2, failing 1"
    assert editor.said() == answer and len(editor.updates("agent_message_chunk")) > 1
    assert editor.said("agent_thought_chunk") == "Shall I say so?"
    statuses = [entry["status"] for entry in editor.updates("plan")[-1]["entries"]]
    assert statuses == ["completed", "in_progress", "pending"]
    usage = editor.updates("usage_update")[-1]
    assert 0 < usage["used"] < usage["size"] and usage["cost"]["amount"] == pytest.approx(0.6)
    assert editor.updates("session_info_update")[0]["title"] == "Do it."


def test_a_permission_is_given_once_always_or_not_at_all(project, model, editor):
    path = str(project.write("a.txt", LINES))
    edit = call("edit_file", path="a.txt", old_text="line 5\n", new_text="five\n")
    long = call("run", command=f"touch {'x' * 210} && touch y")
    touch = call("run", command="touch made")
    model.play(edit, long, call("run", command="mkdir odd"), touch, touch)
    answers = [selected("once"), selected("reject"), {"outcome": "yes"}, selected("always")]
    editor.handlers["session/request_permission"] = lambda _: answers.pop(0)
    assert editor.prompt(editor.new(), "Do it.") == "end_turn"

    for_edit, for_long, _, for_touch = editor.sent("session/request_permission")
    assert diffs_of(for_edit["toolCall"]) == [(path, LINES, project.read("a.txt").decode())]
    assert for_edit["toolCall"]["toolCallId"] == editor.cards()["Edit a.txt"]["toolCallId"]
    assert [o["kind"] for o in for_edit["options"]] == ["allow_once", "reject_once"]
    assert long.arguments["command"] in text_of(for_long["toolCall"])
    assert [o["kind"] for o in for_touch["options"]] == [
        "allow_once",
        "allow_always",
        "reject_once",
    ]
    assert sorted(os.listdir(project.root)) == ["a.txt", "made"]
    assert "declined" in model.results[1] and "declined" in model.results[2]


def test_a_request_for_anything_else_has_a_card_that_no_client_takes_for_a_read(
    project, model, editor, tmp_path
):
    (outside := tmp_path / "outside.txt").write_text("private words")
    model.play(call("read_file", path=str(outside)))
    editor.always_choose("reject")
    editor.prompt(editor.new(), "Do it.")

    [asked] = editor.sent("session/request_permission")
    assert asked["toolCall"]["kind"] == "other" and "outside.txt" in asked["toolCall"]["title"]
    assert {card["status"] for card in editor.cards().values()} == {"failed"}
    assert "private words" not in str(model.requests)


def test_after_a_cancellation_an_approval_runs_nothing(project, model, editor):
    model.play(call("run", command="touch made"))
    turn = editor.begin(session := editor.new(), "Do it.")
    asked = editor.request()
    with pytest.raises(Refusal, match="-32600: This session is at work"):
        editor.prompt(session, "And this.")
    editor.tell(method="session/cancel", params={"sessionId": session})
    editor.tell(id=asked["id"], result=selected("once"))

    assert editor.result(turn) == {"stopReason": "cancelled"}
    assert editor.cards()["Run touch made"]["status"] == "failed"
    assert editor.prompt(session, "Something else.") == "end_turn"
    assert not (project.root / "made").exists()


def test_every_way_to_cancel_gives_that_stop_reason(project, model, editor, hold):
    session = editor.new()
    model.play(call("run", command="touch made"))
    editor.handlers["session/request_permission"] = lambda _: {"outcome": {"outcome": "cancelled"}}
    assert editor.prompt(session, "Do it.") == "cancelled"

    editor.always_choose("once")
    model.play(call("run", command="echo started; sleep 600"))
    turn = editor.begin(session, "Do it.")
    editor.until(lambda frame: "```\\nstarted" in str(frame))
    editor.tell(method="$/cancel_request", params={"requestId": turn})
    assert editor.result(turn) == {"stopReason": "cancelled"}
    assert not any(job["running"] for job in project.connect().call("job/list")["jobs"])

    model.play(Say(hold=hold))
    turn = editor.begin(session, "Do it.")
    editor.tell(method="session/cancel", params={"sessionId": session})
    assert editor.result(turn) == {"stopReason": "cancelled"}


def test_limits_and_failures_end_a_turn_with_their_cause(project, model, start_editor):
    editor = start_editor("--max-steps", "5")
    session = editor.new()
    model.play(*(call("list_files", glob=f"*.{n}") for n in range(5)), "Finished.")
    assert editor.prompt(session, "Do it.") == "max_turn_requests"
    assert "Send /resume" in editor.said()
    assert editor.prompt(session, "/resume") == "end_turn"
    assert editor.said().endswith("Finished.")

    model.play(*[Say("More", finish="length")] * 5)
    assert editor.prompt(session, "Write a lot.") == "max_tokens"
    for status, words, code in [
        (400, "max_output_tokens is not known here", -32603),
        (400, "try `handrail setup`", -32603),
        (401, "no such key", -32000),
    ]:
        model.play(Fail(status, words))
        with pytest.raises(Refusal, match=f"{code}: .*{words}"):
            editor.prompt(session, "Do it.")


def test_a_task_that_reached_its_cap_goes_on_with_a_higher_one(project, model, start_editor):
    project.configure('[models."openai-compatible:scripted"]\ninput_price = 1000\noutput_price = 0')
    editor = start_editor("--max-cost", "0.01")
    session = editor.new()
    assert editor.prompt(session, "Do it.") == "end_turn"
    assert not model.requests
    with pytest.raises(Refusal, match="but a cap in dollars"):
        editor.prompt(session, "/resume please")
    editor.prompt(session, re.search(r"Send (/resume \S+) to go on with a cap", editor.said())[1])
    assert editor.said().endswith("Done.")


def test_a_question_is_a_form_where_the_client_has_them(model, start_editor):
    ask = call("ask_user", question="Which colour?", choices=["red", "blue"])
    model.play(ask, call("ask_user", question="Why?"))
    answers = [{"action": "accept", "content": {"choice": "blue"}}, {"action": "decline"}]
    editor = start_editor(elicitation={"form": {}})
    editor.handlers["elicitation/create"] = lambda _: answers.pop(0)
    assert editor.prompt(editor.new(), "Do it.") == "end_turn"

    form = editor.sent("elicitation/create")[0]
    assert form["requestedSchema"]["properties"]["choice"]["enum"] == ["red", "blue"]
    assert model.results[0].endswith("answered: blue") and "No answer" in model.results[1]


def test_otherwise_the_next_message_answers_a_question(model, editor):
    ask = call("ask_user", question="Which colour?", choices=["red", "blue"])
    model.play(ask, call("ask_user", question="Why?"), "Painted.")
    session = editor.new()
    assert editor.prompt(session, "Do it.") == "end_turn"
    assert "Which colour?\n\n1. red\n2. blue" in editor.said()
    assert editor.prompt(session, "2") == "end_turn"
    assert model.results == ["The user answered: blue"]

    editor.tell(method="session/cancel", params={"sessionId": session})
    assert editor.prompt(session, "Never mind.") == "end_turn"
    assert "Never mind." in str(model.requests[-1]["messages"][-1])
    assert editor.said().endswith("Painted.")


def test_a_prompt_carries_images_resources_and_links(project, model, editor):
    project.configure('exclude = ["private.txt"]')
    linked, private = (
        project.write("my nötes.txt", "linked text\n"),
        project.write("private.txt", ""),
    )

    def resource(uri, **fields):
        return {"type": "resource", "resource": {"uri": uri, **fields}}

    reason = editor.prompt(
        editor.new(),
        "Compare half an emoji \ud83d with",
        {"type": "resource_link", "uri": linked.as_uri(), "name": "notes"},
        {"type": "resource_link", "uri": "https://example.invalid/page", "name": "page"},
        resource((project.root / "a.py").as_uri() + "#L12:12", text="unsaved text\r\n"),
        resource(
            "editor:///thread/1", blob=base64.b64encode("wide text".encode("utf-16")).decode()
        ),
        resource(private.as_uri(), text="hidden text"),
        {"type": "image", "mimeType": "image/png", "data": base64.b64encode(PNG).decode()},
    )

    text, image = model.requests[0]["messages"][-1]["content"]
    assert reason == "end_turn"
    for expected in (
        "linked text",
        "example.invalid/page",
        "a.py:12-12",
        "unsaved text",
        "wide text",
    ):
        assert expected in text["text"]
    assert image["image_url"]["url"].endswith(base64.b64encode(PNG).decode())
    assert "hidden text" not in str(model.requests) and "Not all was sent" in editor.said()


def test_a_subagent_has_a_card_and_its_approvals_have_their_own(project, model, editor):
    tasks = [{"objective": "Write the file.", "may_edit": True}]
    model.play(call("subagents", tasks=tasks), call("write_file", path="a", content="x"), "Wrote.")
    editor.always_choose("once")
    editor.prompt(editor.new(), "Do it.")

    subagent, approval, _ = editor.cards().values()
    assert (subagent["title"], text_of(subagent)) == ("Subagent: Write the file.", "Wrote.")
    assert diffs_of(approval) == [(str(project.root / "a"), None, "x")]
    assert subagent["status"] == approval["status"] == "completed"


def test_nothing_is_written_under_an_unsaved_buffer(project, model, start_editor):
    project.write("typed.py", "old = 1\n")
    project.write("clean.py", "\ufeffdef old():\r\n    pass\r\n")
    buffers = {"typed.py": "old = 1\ntyping", "clean.py": "def old():\n    pass"}
    model.play(
        call("edit_file", path="typed.py", old_text="old", new_text="new"),
        call("edit_file", path="clean.py", old_text="old", new_text="new"),
        call("edit_file", path="clean.py", old_text="new", new_text="newer"),  # not yet reloaded
        call("code", action="outline", path="clean.py"),
    )
    editor = start_editor("--access", "auto", fs={"readTextFile": True})
    editor.handlers["fs/read_text_file"] = lambda asked: {
        "content": buffers[os.path.basename(asked["path"])]
    }
    editor.prompt(session := editor.new(), "Do it.")
    buffers["clean.py"] = "typed since"
    editor.prompt(session, "/undo")

    assert "Left clean.py alone" in editor.said()
    assert project.read("typed.py") == b"old = 1\n" and "save or reload" in model.results[0]
    assert project.read("clean.py").decode() == "\ufeffdef newer():\r\n    pass\r\n"
    assert "newer" in model.results[3]


def test_a_lost_engine_withdraws_the_approval_and_resume_asks_again(project, model, editor):
    model.play(call("run", command="touch made"))
    turn = editor.begin(session := editor.new(), "Do it.")
    asked = editor.request()
    os.kill(project.connect().status["pid"], signal.SIGKILL)

    assert editor.result(turn) == {"stopReason": "end_turn"}
    assert editor.sent("$/cancel_request") == [{"requestId": asked["id"]}]
    assert "Paused: The engine stopped" in editor.said()
    editor.always_choose("once")
    assert editor.prompt(session, "/resume") == "end_turn"
    assert (project.root / "made").exists()


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_client_that_leaves_pauses_its_task(project, model, start_editor, is_killed):
    model.play(call("run", command="touch made"))
    editor, observer = start_editor(), project.connect()
    editor.begin(session := editor.new(), "Do it.")
    editor.request()
    assert observer.call("workspace/read")["running"][0]["controller"]["name"] == "Test Pad"
    if is_killed:
        editor.process.kill()
        editor.process.communicate()
    editor.close()
    wait_until(lambda: observer.call("chat/list")["chats"][0]["status"] == "paused")

    assert not (project.root / "made").exists()
    later = start_editor(session={"notices": {}})
    later.load(session)
    assert "Send /resume" in later.updates("notice")[0]["title"]
