"""Whatever a workflow proposes is asked, and the user's rules hold above any answer."""

import json
import os

import pytest
from support.l2m import KEY, command, patch
from support.project import wait_until
from workflow_agent.talking import ask, change, creation, proposing, shown, streamed, told_next


def outcomes(project, l2m, task):
    return [(r["actionId"], r["status"]) for r in told_next(project, l2m, task)["actionResults"]]


@pytest.mark.parametrize("access", ["ask", "auto", "full"])
def test_everything_asks_whatever_the_mode_the_rules_and_the_reply_say(project, l2m, access):
    l2m.serve(project, more='[commands]\nallow = ["touch"]')
    project.commit()
    actions = [patch(creation("new", "x")), command("touch made"), command("git status")]
    reply = proposing(*(action | {"requiresApproval": False} for action in actions))
    task = ask(project, l2m, reply, access=access)
    for number in (1, 2, 3):
        approval = task.wait_for("approval", state="open")
        assert (approval["proposal"]["number"], approval["rule"]) == (number, None)
        task.answer(approval, approve=False)
    assert task.result()["commands"] == []
    assert os.listdir(project.root) == [".git"]


def test_with_nobody_to_ask_a_proposal_is_shown_and_declined(project, l2m):
    l2m.play(proposing(patch(creation("new", "the text")), command("touch made")))
    done = project.cli("run", "--agent", "workflow", "--access", "full", "Go")
    assert (done.returncode, done.stdout) == (0, "Here.\n")
    assert "Here." not in done.stderr
    assert "+the text" in done.stderr and "$ touch made" in done.stderr
    assert "run on a terminal." in done.stderr and os.listdir(project.root) == []


@pytest.mark.parametrize(
    ("params", "words"),
    [({"access": "read-only"}, "read-only"), ({"trusted": False}, "not trusted")],
)
def test_read_only_and_restricted_mode_deny_without_asking(project, l2m, params, words):
    task = ask(project, l2m, proposing(patch(creation("new", "x")), command("touch x")), **params)
    task.result()
    assert [(step["status"], words in step["summary"]) for step in shown(task, "tool")] == [
        ("denied", True)
    ] * 2
    assert not shown(task, "approval") and os.listdir(project.root) == []


def test_forbidden_proposals_are_refused_without_asking_and_leak_nothing(project, l2m, tmp_path):
    l2m.serve(project, more='exclude = ["private.txt"]\n[commands]\ndeny = ["touch"]')
    project.write("private.txt", "hush\n")
    project.write("folder/file", "")
    (outside := tmp_path / "outside").mkdir()
    (project.root / "link").symlink_to(outside)
    refused = [
        (patch(creation("fine", "x") + change("private.txt", "guess", "x")), "excluded"),
        (patch(creation("../up", "x")), ".."),
        (patch("@@ -0,0 +1 @@\n+x\n", file=str(outside / "absolute")), "relative"),
        (patch(creation("link/through", "x")), "outside the open folder"),
        (patch(creation("unseen.sh", "true\n+#\0")), "binary"),
        (patch(creation("folder", "x")), "needs folder as a file"),
        (patch("Just change line 3."), "diff"),
        (command("touch made"), "forbid"),
        (command("ls", cwd=".."), "relative"),
        (command("ls -a", cwd=str(outside)), "relative"),
        (command("ls -l", cwd="link"), "outside the open folder"),
        (command("echo [REDACTED:secret]"), "stands for a secret"),
    ]
    task = ask(project, l2m, proposing(*(action for action, _ in refused)))
    task.result()
    results = told_next(project, l2m, task)["actionResults"]
    for result, step, (_, words) in zip(results, shown(task, "tool"), refused, strict=True):
        assert result["status"] == "failed" and words in result["message"]
        assert words in step["summary"] + step["text"]
    assert not shown(task, "approval") and "hush" not in json.dumps(results)
    assert os.listdir(outside) == [] and not (project.root / "fine").exists()


def test_a_command_is_watched_undone_and_reported_redacted_and_bounded(project, l2m):
    project.write("sub/key", KEY)
    line = "seq 3000; cat key; echo; touch made; printf end; exit 3"
    task = ask(project, l2m, proposing(command(line, id="c1", cwd="sub", title="Count")))
    approval = task.wait_for("approval", state="open")
    assert (approval["command"], approval["proposal"]["description"]) == (line, "Count")
    assert not (project.root / "sub/made").exists()
    task.answer(approval)
    assert task.result()["commands"] == [{"command": line, "exit_code": 3, "stale": False}]
    (step,) = shown(task, "tool")
    numbers = "".join(f"{n}\n" for n in range(1, 3001))
    assert step["is_watched"] and streamed(task, step) == numbers + "[REDACTED:secret]\nend\n"
    assert len(l2m.requests) == 1  # there is no tool loop

    assert project.cli("undo").returncode == 0 and not (project.root / "sub/made").exists()
    sent = told_next(project, l2m, task)
    (result,) = sent["actionResults"]
    assert (result["actionId"], result["type"], result["status"]) == ("c1", "command", "failed")
    output = result["details"].pop("output")
    assert len(output) == 4000 and output.endswith("3000\n[REDACTED:secret]\nend")
    assert result["details"] == {"exitCode": 3, "files": ["sub/made"]}
    assert any(t["role"] == "system" and "made" in t["text"] for t in sent["recentTurns"])


def test_a_slow_command_becomes_a_job_whose_end_is_reported_later(project, l2m):
    l2m.serve(project, more="[commands]\nbackground_after = 0.01")
    waiting = command("until [ -e go ]; do sleep 0.02; done", id="slow")
    task = ask(project, l2m, proposing(waiting))
    task.answer(task.wait_for("approval", state="open"))
    task.result()
    assert outcomes(project, l2m, task) == [("slow", "running")]
    project.write("go", "")
    wait_until(lambda: outcomes(project, l2m, task) == [("slow", "applied")])


def test_a_job_that_ended_with_its_engine_is_not_reported_as_applied(project, l2m):
    l2m.serve(project, more="[commands]\nbackground_after = 0.01")
    task = ask(project, l2m, proposing(command("sleep 600")))
    task.answer(task.wait_for("approval", state="open"))
    task.result()
    assert project.cli("engine", "stop").returncode == 0
    ask(project, l2m, chat=task.chat).result()
    (result,) = l2m.requests[-1]["variables"]["actionResults"]
    assert result["status"] == "failed" and "no known exit code" in result["message"]


def test_outcomes_go_back_and_a_stop_leaves_the_rest_pending(project, l2m):
    names = ["yes", "no", "open", "later"]
    task = ask(project, l2m, proposing(*(command(f"touch {name}", id=name) for name in names)))
    task.answer(task.wait_for("approval", state="open"))
    task.answer(task.wait_for("approval", state="open"), approve=False)
    task.wait_for("approval", state="open")
    task.stop()
    task.result()
    statuses = ["applied", "rejected", "pending", "pending"]
    assert outcomes(project, l2m, task) == list(zip(names, statuses, strict=True))
    assert os.listdir(project.root) == ["yes"]


def test_after_a_pause_the_proposal_is_asked_afresh_without_a_new_request(project, l2m):
    task = ask(project, l2m, proposing(command("touch made")))
    task.wait_for("approval", state="open")
    task.mutate("task/pause")
    assert task.result()["status"] == "paused"
    resumed = ask(project, l2m, after=task, prompt="", resume=True, agent=None)
    resumed.answer(resumed.wait_for("approval", state="open"))
    assert resumed.result()["status"] == "done"
    assert (project.root / "made").exists() and len(l2m.requests) == 1


def test_hooks_on_edits_see_each_file_of_a_patch(project, l2m):
    hooks = """
[[hooks.before]]
tools = ["edit_file", "write_file"]
files = ["*.lock"]
command = "echo Locked; exit 1"
[[hooks.after]]
tools = ["write_file"]
command = 'echo tidied >> "$HANDRAIL_FILE"'
"""
    l2m.serve(project, more=hooks)
    patches = [creation("a", "x") + creation(name, "x") for name in ("b.lock", "c")]
    task = ask(project, l2m, proposing(*map(patch, patches)))
    task.answer(task.wait_for("approval", state="open"))
    task.result()
    assert "Locked" in shown(task, "tool")[0]["summary"]
    assert sorted(os.listdir(project.root)) == ["a", "c"]
    assert project.read("a") == project.read("c") == b"x\ntidied\n"
    assert project.cli("undo").returncode == 0 and os.listdir(project.root) == []
