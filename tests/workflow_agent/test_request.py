"""What a workflow is sent."""

import hashlib
import json
import re

import pytest
from support.l2m import KEY, Run
from support.memory import Memory
from workflow_agent.talking import ask, told_next

from handrail.protocol.errors import ConflictError

SECRET = "hunter2-9f8e7d6c5b4a"


def editor(project, active, **more):
    return {"active_file": str(project.root / active), **more}


def test_the_request_has_the_contracts_shape(project, l2m):
    project.write("app.py", "one\ntwo\n")
    project.write("AGENTS.md", "Use tabs.\n")
    project.commit()
    app, notes = str(project.write("app.py", "one\nthree\n")), project.write("notes.md", "Mind.\n")
    context = editor(
        project,
        "app.py",
        language="python",
        selection={
            "type": "selection",
            "path": app,
            "start_line": 2,
            "end_line": 2,
            "text": "three",
        },
        open_tabs=[app],
        diagnostics=[{"path": app, "line": 2, "severity": "error", "message": "Unknown name"}],
    )
    task = ask(project, l2m, prompt="Why?", editor=context, pinned=[str(notes)])
    assert task.result()["cost_usd"] is None
    (request,), place = l2m.requests, hashlib.sha256(bytes(project.root)).hexdigest()[:12]
    sent = request.pop("variables")
    assert l2m.calls == [("/api/webhooks/execute/stream", f"Bearer {KEY}")]
    assert re.fullmatch(rf"vscode:{place}:[0-9a-f-]{{36}}", session := request.pop("session_id"))
    assert "Use tabs." in request.pop("system_prompt")
    assert request == {
        "webhook_path": "vscode-l2m-agent",
        "user_prompt": "Why?",
        "executionTimeoutMs": 300_000,
    }
    assert set(sent) == {
        *("client", "phase", "workspace", "activeFile", "openFiles", "diagnostics", "git"),
        *("pinnedFiles", "contextBudget", "sessionMemory", "compactedMemory", "selection"),
        *("selectedText", "pinnedFilePaths", "actionResults", "recentTurns", "conversationTail"),
    }
    whole = {"text": "one\nthree", "truncated": False, "originalChars": 9, "includedChars": 9}
    assert sent["activeFile"] == {
        "path": "app.py",
        "languageId": "python",
        "isDirty": False,
        "lineCount": 2,
        "selection": sent["selection"],
        "nearby": {"startLine": 1, "endLine": 2, "text": whole},
    }
    assert (sent["selectedText"], sent["selection"]["end"]) == (
        "three",
        {"line": 2, "character": 6},
    )
    assert sent["openFiles"] == [{"path": "app.py", "isActive": True, "isDirty": False}]
    assert [(d["path"], d["message"]["text"]) for d in sent["diagnostics"]] == [
        ("app.py", "Unknown name")
    ]
    assert " M app.py" in sent["git"]["status"]["text"]
    assert "-two\n+three" in sent["git"]["diff"]["unstaged"]["text"]
    assert sent["pinnedFiles"][0]["content"]["text"] == "Mind."
    assert sent["pinnedFilePaths"] == ["notes.md"]

    ask(project, l2m, after=task, editor=context).result()
    assert l2m.requests[1]["session_id"] == session
    assert l2m.requests[1]["variables"]["activeFile"] == sent["activeFile"]  # not only once a chat
    ask(project, l2m).result()
    assert l2m.requests[2]["session_id"] != session


def test_staged_and_unstaged_changes_come_apart_and_screened(project, l2m):
    for name in ("both", "staged", ".env"):
        project.write(name, "committed\n")
    project.commit()
    project.write("both", "added\n")
    project.write("staged", f"{KEY}\n")
    project.write(".env", "private\n")
    project.git("add", "-A")
    project.write("both", "typed\n")
    ask(project, l2m).result()
    diff = l2m.requests[0]["variables"]["git"]["diff"]
    assert {
        side: re.findall(r"(?m)^[-+][^-+].*", bounded["text"]) for side, bounded in diff.items()
    } == {
        "unstaged": ["-added", "+typed"],
        "staged": ["-committed", "+added", "-committed", "+[REDACTED:secret]"],
    }


def test_git_is_that_of_the_first_folder_even_before_its_first_commit(project, l2m):
    for folder in (".", "other"):
        project.write(f"{folder}/same", f"in {folder}\n")
        project.git("-C", folder, "init", "-q", "-b", "trunk")
        project.git("-C", folder, "add", "same")
    ask(project, l2m, folders=[str(project.root), str(project.root / "other")]).result()
    git = l2m.requests[0]["variables"]["git"]
    assert git["branch"] == "trunk" and git["diff"]["staged"]["text"].endswith("+in .")
    assert "in other" not in json.dumps(git)


def test_an_id_replaces_the_path_and_streaming_can_be_off(project, l2m):
    l2m.serve(project, 'id = "wf-coding"\nstreaming = false\ntimeout = 90')
    assert ask(project, l2m, {"message": "Plain."}).result()["text"] == "Plain."
    (request,) = l2m.requests
    assert (request["workflow_id"], request["executionTimeoutMs"]) == ("wf-coding", 90_000)
    assert "webhook_path" not in request and l2m.calls[0][0] == "/api/webhooks/execute"


def test_the_context_is_bounded_redacted_and_without_excluded_files(project, l2m):
    l2m.serve(project, more="[context]\ntotal_characters = 3000\nfile_characters = 1000")
    project.write(".env", "DB_PASSWORD=before\n")
    project.commit()
    env = str(project.write(".env", f"DB_PASSWORD={SECRET}\n"))
    project.write("big.py", "".join(f"line {n}\n" for n in range(1, 5001)))
    pinned = [str(project.write(f"p{n}.py", f"a = '{SECRET}' + '{KEY}'\n" * 200)) for n in (1, 2)]
    problem = {"path": env, "line": 1, "severity": "error", "message": "private"}
    context = editor(project, "big.py", cursor_line=2500, open_tabs=[env], diagnostics=[problem])
    ask(project, l2m, prompt=f"Is {SECRET} bad?", editor=context, pinned=[env, *pinned]).result()
    (request,) = l2m.requests
    text, sent = json.dumps(request), request["variables"]
    assert [word for word in (SECRET, KEY, ".env", "private") if word in text] == []
    nearby = sent["activeFile"]["nearby"]
    assert nearby["startLine"] < 2500 < nearby["endLine"] and nearby["text"]["truncated"]
    assert nearby["text"]["text"].startswith(f"line {nearby['startLine']}\n")
    assert nearby["text"]["text"].endswith(f"line {nearby['endLine']}")
    assert sent["contextBudget"]["truncatedItems"] == ["p1.py", "p2.py", "big.py"]
    assert sent["contextBudget"]["usedChars"] <= 3000 and len(text) < 7000


def test_a_preview_shows_what_the_workflow_gets_and_binds_the_agent(project, l2m):
    pin, client = project.write("a.py", "reviewed\n"), project.connect()
    request = {"prompt": "Do it.", "folders": [str(project.root)], "pinned": [str(pin)]}
    for_a_model = client.call("context/preview", request)
    with pytest.raises(ConflictError, match="The agent has changed"):
        ask(project, l2m, reviewed=for_a_model["token"])
    preview = client.call("context/preview", request | {"agent": "workflow:"})
    pin.write_text("later\n")
    ask(project, l2m, reviewed=preview["token"]).result()
    rest = preview["text"].removeprefix(l2m.requests[0]["system_prompt"])
    previewed = json.loads(rest.removesuffix("Do it."))
    assert previewed["pinnedFiles"][0]["content"]["text"] == "reviewed"
    assert previewed.items() <= l2m.requests[0]["variables"].items()


def test_old_turns_become_lines_of_memory_beside_the_workflows_updates(project, l2m):
    task = None
    for n in range(8):
        reply = {"message": f"answer {n}\n" + "x" * 5000, "memory_update": "Likes  tabs."}
        (task := ask(project, l2m, reply, after=task, prompt=f"question {n}")).result()
    sent = l2m.requests[-1]["variables"]
    turns, memory = sent["recentTurns"], sent["compactedMemory"].split("\n")
    assert turns == sent["conversationTail"] == sent["sessionMemory"]["recentTurns"]
    assert [turn["role"] for turn in turns] == ["assistant", "user"] * 6
    assert turns[-1]["text"] == "question 7" and len(turns[0]["text"]) == 4000
    assert [line[:23] for line in memory] == [
        "- context update: Likes",
        "- user: question 0",
        "- assistant: answer 0 x",
        "- user: question 1",
    ]
    assert len(memory[2]) == len("- assistant: ") + 900
    assert project.cli("chats", "summary").stdout == sent["compactedMemory"] + "\n"

    task.mutate("chat/reset")
    assert "Likes" not in told_next(project, l2m, task)["compactedMemory"]


def test_a_full_memory_drops_its_oldest_text(project, l2m):
    task = None
    for n in range(7):
        (task := ask(project, l2m, {"context_update": str(n) * 3900}, after=task)).result()
    memory = told_next(project, l2m, task)["compactedMemory"]
    assert len(memory) <= 20_000 and "6" * 3900 in memory and "111" not in memory


def test_an_accepted_fact_is_sent_and_can_be_erased_without_a_trace(project, l2m):
    memory = Memory(project)
    fact = memory.added("Prices are in zqxmarker units.")
    (task := ask(project, l2m, prompt="How are prices rounded?")).result()
    assert "zqxmarker" in l2m.requests[0]["system_prompt"]
    memory.do("erase", fact=fact)
    assert not memory.files_with("zqxmarker")
    told_next(project, l2m, task)
    assert "zqxmarker" not in json.dumps(l2m.requests[1])


def test_a_rewound_turn_is_forgotten(project, l2m):
    (task := ask(project, l2m, prompt="kept")).result()
    reply = {"message": "gone", "context_update": "gone too"}
    ask(project, l2m, reply, after=task, prompt="gone as well").result()
    assert project.cli("undo", "--rewind").returncode == 0
    sent = json.dumps(told_next(project, l2m, task))
    assert "kept" in sent and "gone" not in sent


def test_a_message_sent_meanwhile_gets_a_request_of_its_own(project, l2m, hold):
    task = ask(project, l2m, Run("First.", hold=hold), "Second.")
    project.start(chat=task.chat, client=task.client, prompt="Also this.", follow_up="steer")
    hold.set()
    assert [task.result()["text"] for _ in range(2)] == ["First.", "Second."]
    assert [request["user_prompt"] for request in l2m.requests] == ["Do it.", "Also this."]
