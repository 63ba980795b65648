"""The rules as they stand, and the one behind each action."""

import os
import signal

from support.inspecting import all_pages, data, page
from support.project import wait_until
from support.scripted_model import call

RULES = """exclude = ["*.private"]
[commands]
allow = ["touch made", "git push origin"]
deny = ["git push"]
[tools]
allow = ["mcp clock/now"]
deny = ["mcp clock/*"]
[[hooks.before]]
tools = ["search_files"]
command = "exit 1"
[profiles.quick]
access = "auto"
"""


def rulings(project, subject="actions"):
    actions = data(*all_pages(project, "policy", subject, limit=3))
    return [(action["verdict"], action["basis"]) for action in reversed(actions)]


def effective(project):
    rules = data(*all_pages(project, "policy", limit=5))
    return {rule["stored"]: rule["effective"] for rule in rules}


def test_each_action_names_the_mode_or_rule_that_decided_it(project):
    project.configure(RULES)
    task = project.start(
        call("list_files"),
        call("read_file", path="a.private"),
        call("run", command="touch made"),
        call("run", command="git push"),
        call("search_files", pattern="x"),
        call("write_file", path="a.txt", content="a"),
        call("run", command="touch other"),
        access="ask",
    )
    task.answer(task.wait_for("approval", state="open"))
    task.answer(task.wait_for("approval", state="open"), approve=False)
    task.result()
    assert rulings(project, task.chat) == [
        ("allowed", "reading inside the task's folders"),
        ("denied", "the path is excluded, as it may hold secrets"),
        ("allowed", "allow rule `touch made`"),
        ("denied", "deny rule `git push`"),
        ("denied", "hook `exit 1`"),
        ("approved", "ask access"),
        ("declined", "ask access, and no rule allows it"),
    ]
    before = rulings(project)
    project.configure("")
    assert rulings(project) == before == rulings(project, task.chat)
    assert len(page(project, "policy", "actions", search="denied")["rows"]) == 3


def test_each_mode_is_named_and_so_is_a_question_without_an_answer(project):
    for name in ("read-only", "auto", "full"):
        project.start(call("write_file", path=name, content="a"), access=name).result()
    write = call("write_file", path="asked", content="a")
    project.start(write, access="ask", can_approve=False).result()
    task = project.start(write, access="ask")
    task.wait_for("approval", state="open")
    task.stop()
    task.result()
    assert rulings(project) == [
        ("denied", "read-only access"),
        ("allowed", "auto access"),
        ("allowed", "full access"),
        ("declined", "ask access; nobody to ask"),
        ("asked", "ask access"),
    ]


def test_the_reason_survives_a_crash_during_the_action(project):
    task = project.start(call("run", command="touch begun; sleep 100"))
    wait_until((project.root / "begun").exists)
    os.kill(task.client.status["pid"], signal.SIGKILL)
    (action,) = data(page(project, "policy", "actions"))
    assert (action["status"], action["basis"]) == ("unknown", "full access")


def test_stored_rules_stand_beside_what_comes_of_them(project):
    project.configure(RULES)
    project.write(".handrailignore", "\ufeff# mine\r\nvault/\r\n")
    project.write(".handrail/hooks.toml", '[[hooks.end]]\ncommand = "make check"\n')
    rules = effective(project)
    assert rules["touch made"] == "allowed unasked in ask and auto"
    assert rules["git push origin"] == "overruled by the deny rule `git push`"
    assert rules["mcp clock/now"] == "overruled by the deny rule `mcp clock/*`"
    assert rules["*.private"] == rules["vault/"] == "kept from the model"
    assert rules["end: make check"] == "does not run until you allow it"
    wait_until(lambda: "containment" in effective(project)["the strongest here"])
    project.cli("trust", "revoke")
    rules = effective(project)
    assert all("not trusted" in rules[name] for name in ("touch made", "auto", "end: make check"))
    assert rules["before search_files: exit 1"] == "runs in every mode"


def test_a_secret_in_a_rule_is_masked(project):
    project.env["DEPLOY_TOKEN"] = secret = "zq81hv0c7pw3m5xk2"
    project.configure(f'[commands]\nallow = ["touch {secret}"]\n')
    project.start(call("run", command=f"touch {secret}"), access="ask").result()
    shown = str([page(project, "policy"), page(project, "policy", "actions")])
    assert "allow rule `touch" in shown and secret not in shown
